"""Prints, as JSON, the kernels that PyTorch runs for the cases of a run file, and their cold time."""

import json
import statistics
import sys
from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from typing import Any

import torch

from .torch_layers import operation_for

SAMPLES = 11


def trace_cold(operations: list[Callable[[], object]]) -> list[list[Any]]:
    """The GPU's work in each run: SAMPLES of the first operation, then of the second..."""
    filler = torch.zeros(torch.cuda.get_device_properties(0).L2_cache_size // 2, device="cuda")
    stream = torch.cuda.Stream()  # tells the operations' kernels from those that empty the cache
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profiler:
        for operation in operations:
            for _ in range(SAMPLES):
                filler.max()
                torch.cuda.synchronize()
                with torch.cuda.stream(stream):
                    operation()
                torch.cuda.synchronize()
    events = [event for event in profiler.events() if event.device_type.name == "CUDA"]
    events.sort(key=lambda event: event.time_range.start)
    groups = groupby(events, lambda event: event.device_resource_id == events[0].device_resource_id)
    return [list(run) for is_filler, run in groups if not is_filler]


def main(run_file: Path) -> None:
    torch.backends.cudnn.allow_tf32 = False
    layers = [row["layer"] for row in json.loads(run_file.read_text())["benchmarks"]]
    layers = [layer for layer in layers if layer["verified"] and "shared_with" not in layer]
    runs = trace_cold([operation_for(layer, "cuda") for layer in layers])
    if len(runs) != SAMPLES * len(layers):
        sys.exit(f"PyTorch's trace has {len(runs)} runs, and not {SAMPLES * len(layers)}")
    times = {}
    for index, layer in enumerate(layers):
        own = runs[index * SAMPLES : (index + 1) * SAMPLES]
        times[layer["case"]] = {
            "kernels": [event.name for event in own[-1] if not event.name.startswith("Mem")],
            "seconds": statistics.median(sum(e.device_time for e in run) for run in own) / 1e6,
        }
    print(json.dumps(times, indent=1))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
