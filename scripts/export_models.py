#!/usr/bin/env python3
"""Exports models from PyTorch as traces and ONNX files, for scripts/check_exports.py.

Needs torch, torchvision, timm, transformers and onnxscript. The weights are random, so nothing is
downloaded, and the transformers keep only two of their identical layers.
"""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import timm
import torch
import torchvision
import transformers
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils._pytree import tree_leaves
from torch.utils.flop_counter import FlopCounterMode

Inputs = dict[str, Any]
Example = tuple[torch.nn.Module, Inputs]

TWO_LAYERS = {"num_hidden_layers": 2}
TWO_AND_TWO = {"encoder_layers": 2, "decoder_layers": 2}


def image(side: int = 224) -> Any:
    return torch.rand(1, 3, side, side)


def tokens(length: int = 64) -> Any:
    return torch.randint(3, 1000, (1, length))


def text() -> Inputs:
    return {"input_ids": tokens(), "attention_mask": torch.ones(1, 64, dtype=torch.int64)}


def hugging_face(model: str, **settings: Any) -> torch.nn.Module:
    kind = getattr(transformers, model)
    return kind(kind.config_class(use_cache=False, **settings))


def from_torchvision(name: str, data: Any, **settings: Any) -> Example:
    return torchvision.models.get_model(name, **settings), {"x": data}


def from_timm(name: str, side: int = 224) -> Example:
    return timm.create_model(name), {"x": image(side)}


MODELS: dict[str, Callable[[], Example]] = {
    "detr": lambda: (
        hugging_face(
            "DetrForObjectDetection", backbone_config=transformers.ResNetConfig(), **TWO_AND_TWO
        ),
        {"pixel_values": image(320)},
    ),
    "ssdlite": lambda: from_torchvision(
        "ssdlite320_mobilenet_v3_large", image(320), weights_backbone=None, num_classes=4
    ),
    "deeplab_v3": lambda: from_torchvision(
        "deeplabv3_mobilenet_v3_large", image(256), weights_backbone=None
    ),
    "whisper": lambda: (
        hugging_face("WhisperModel", **TWO_AND_TWO),
        {"input_features": torch.rand(1, 80, 3000), "decoder_input_ids": tokens(16)},
    ),
    "wav2vec2": lambda: (
        hugging_face("Wav2Vec2ForCTC", **TWO_LAYERS),
        {"input_values": torch.rand(1, 16000)},
    ),
    "bart": lambda: (
        hugging_face("BartModel", vocab_size=2000, **TWO_AND_TWO),
        text() | {"decoder_input_ids": tokens(16)},
    ),
    "maxvit": lambda: from_timm("maxvit_pico_rw_256", 256),
    "clip": lambda: (
        hugging_face("CLIPModel", text_config=TWO_LAYERS, vision_config=TWO_LAYERS),
        text() | {"pixel_values": image()},
    ),
    "gpt2": lambda: (hugging_face("GPT2LMHeadModel", n_layer=2), text()),
    "r2plus1d": lambda: from_torchvision("r2plus1d_18", torch.rand(1, 3, 8, 112, 112)),
}


class Positional(torch.nn.Module):  # type: ignore[misc]
    """Takes its inputs by position and gives only tensors, as both ONNX exporters want."""

    def __init__(self, model: torch.nn.Module, names: list[str]) -> None:
        super().__init__()
        self.model = model
        self.names = names

    def forward(self, *data: Any) -> tuple[Any, ...]:
        if self.names == ["x"]:
            outputs = self.model(*data)
        else:
            outputs = self.model(**dict(zip(self.names, data, strict=True)))
        return tuple(each for each in tree_leaves(outputs) if torch.is_tensor(each))


def counted_macs(model: torch.nn.Module, data: tuple[Any, ...]) -> int:
    # The counter does not see into the CPU's fused attention.
    with sdpa_kernel(SDPBackend.MATH), FlopCounterMode(display=False) as counter:
        model(*data)
    return int(counter.get_total_flops()) // 2


def write_trace(model: torch.nn.Module, data: tuple[Any, ...], file: Path) -> None:
    with torch.no_grad():
        model(*data)
        with torch.profiler.profile(record_shapes=True, with_stack=True) as profiler:
            model(*data)
    profiler.export_chrome_trace(str(file))


def export(name: str, example: Example, folder: Path) -> None:
    model = Positional(example[0], list(example[1])).eval()
    data = tuple(example[1].values())
    write_trace(model, data, folder / f"{name}.trace.json.gz")
    for exporter in ("torchscript", "dynamo"):
        file = folder / f"{name}.{exporter}.onnx"
        try:
            torch.onnx.export(model, data, file, dynamo=exporter == "dynamo", verbose=False)
        except Exception as error:  # noqa: BLE001 (the exporters raise many kinds)
            print(f"{file.name}: PyTorch cannot export it: {type(error).__name__}")
    (folder / f"{name}.macs").write_text(json.dumps(counted_macs(model, data)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="keeps the files; those in it are not made again")
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for name, make_example in MODELS.items():
        if not (folder / f"{name}.macs").exists():
            torch.manual_seed(0)
            export(name, make_example(), folder)


if __name__ == "__main__":
    main()
