"""Reads our own run files as samples."""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .model import DEVICES, Card, Sample

SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}


def card_named(name: str, device_file: Path | None, run_file: Path) -> Card:
    for file in [device_file] if device_file else sorted(DEVICES.glob("*.yaml")):
        if Card(file).description()["name"] == name:
            return Card(file)
    raise SystemExit(
        f"{run_file} was measured on {name}, which {device_file or 'no shipped file'} "
        f"{'does not describe' if device_file else 'describes'}; beside that GPU, "
        "`layer_bench doctor --save-device FILE` writes a file for --device"
    )


def samples_of_row(row: dict[str, Any], card: Card) -> Iterator[Sample]:
    """A row does not say which of its inputs are data. Only the right guess has its bytes."""
    layer = row["layer"]
    attributes = {**layer.get("attributes", {}), "op": layer["op"], "dtype": layer["dtype"]}
    attributes.pop("used_experts", None)
    shapes = layer["input_shapes"]
    for count in range(1, len(shapes) + 1):
        yield Sample(
            card,
            "runs",
            [{**attributes, "input": shapes[:count]}],
            row["real_time"] * SECONDS[row["time_unit"]],
            kin=str(shapes),
            is_transform=layer.get("transform_kernel", False),
            quantizes_activations=layer.get("quantizes_activations", False),
            expected_bytes=layer["bytes"],
        )


def read_run(file: Path, device_file: Path | None) -> list[Sample]:
    try:
        with (gzip.open if file.suffix == ".gz" else open)(file, "rb") as stream:
            run = json.load(stream)
        context, device, rows = run["context"], run["context"]["device"], run["benchmarks"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SystemExit(f"{file} is no run file of layer_bench's in JSON: {error}") from error
    if device["kind"] != "cuda" or context.get("dry_run"):
        raise SystemExit(f"{file} has no times of a GPU: it is a CPU's run, or a dry run")
    card = card_named(device["name"], device_file, file)
    doubts = ("shared_with", "disturbed", "fused_layers", "fallback")
    return [
        sample
        for row in rows
        if row["run_type"] == "iteration" and row["layer"].get("verified")
        if row["layer"].get("algo") != "all" and not any(map(row["layer"].get, doubts))
        for sample in samples_of_row(row, card)
    ]
