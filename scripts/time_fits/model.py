"""Measured samples, and the program's own time model to set beside them."""

import ctypes
import json
import os
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import yaml

ROOT = Path(__file__).resolve().parents[2]
DEVICES = ROOT / "configs" / "devices"

Array = Any  # of NumPy's
Layer = dict[str, Any]  # as in a network file
Constants = dict[str, float]


@dataclass(frozen=True)
class Card:
    """A GPU that was measured: the file that gets its constants, and how it differs from that."""

    file: Path
    differences: tuple[tuple[str, int], ...] = ()

    def description(self) -> dict[str, Any]:
        described = yaml.safe_load(self.file.read_text())
        described.pop("timing", None)
        return {**described, **dict(self.differences)}


@dataclass
class Sample:
    """The time of some layers of one family, in a row."""

    card: Card
    source: str
    layers: list[Layer]
    seconds: float
    kin: object  # samples that are nearly alike have the same, and are held out together
    is_transform: bool = False
    quantizes_activations: bool = False
    has_host_time: bool = False
    expected_bytes: int | None = None
    # These come from the model.
    family: str = ""
    indices: list[int] = field(default_factory=list)
    floor: float = 0


class Model:
    def __init__(self) -> None:
        self.library = ctypes.CDLL(os.environ["LAYER_BENCH_FITTING"])
        self.library.layer_bench_add_layers.restype = ctypes.c_char_p
        self.neutral_constants: Constants = {}

    def add(self, samples: list[Sample]) -> list[Sample]:
        """Gives those that are evidence for one family."""
        by_card = defaultdict(list)
        for sample in samples:
            by_card[sample.card].append(sample)
        for card, own in by_card.items():
            replies = iter(self.describe(card, own))
            for sample in own:
                found = [next(replies) for _ in sample.layers]
                if all(found) and sample.expected_bytes in (None, found[0]["bytes"]):
                    sample.family = found[0]["family"]
                    sample.indices = [layer["index"] for layer in found]
                    sample.floor = sum(layer["floor"] for layer in found)
        return [sample for sample in samples if sample.family]

    def describe(self, card: Card, samples: list[Sample]) -> list[dict[str, Any]]:
        layers = [
            {
                "layer": layer,
                "is_transform": sample.is_transform,
                "quantizes_activations": sample.quantizes_activations,
            }
            for sample in samples
            for layer in sample.layers
        ]
        request = {
            "device": card.description(),
            "peaks_file": str(ROOT / "configs" / "gpu_peaks.yaml"),
            "layers": layers,
        }
        reply = json.loads(self.library.layer_bench_add_layers(json.dumps(request).encode()))
        if "error" in reply:
            raise SystemExit(f"{card.file}: {reply['error']}")
        self.neutral_constants = reply["neutral_constants"]
        return list(reply["layers"])


class Batch:
    """Samples as arrays, which the model times in one call."""

    def __init__(self, model: Model, samples: list[Sample]) -> None:
        self.model = model
        self.indices = np.array([i for sample in samples for i in sample.indices], dtype=np.int64)
        self.starts = np.cumsum([0] + [len(sample.indices) for sample in samples])[:-1]
        self.seconds = np.array([sample.seconds for sample in samples])
        self.floors = np.array([sample.floor for sample in samples])
        self.least = np.where([sample.is_transform for sample in samples], 0, self.floors)
        self.has_host_time = np.array([sample.has_host_time for sample in samples])

    def predict(self, constants: Constants) -> Array:
        neutral = self.model.neutral_constants
        values = np.array(
            [constants.get(key, usual) for key, usual in neutral.items()], dtype=float
        )
        times = np.empty(len(self.indices))
        self.model.library.layer_bench_time_layers(
            self.indices.ctypes, ctypes.c_size_t(len(times)), values.ctypes, times.ctypes
        )
        return np.maximum(np.add.reduceat(times, self.starts), self.least)
