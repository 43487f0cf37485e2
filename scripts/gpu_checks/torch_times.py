"""Prints, as JSON, the kernels that PyTorch runs for the cases of a run file, and their cold time."""

import json
import statistics
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch  # type: ignore[import-not-found]

SAMPLES = 11


def operation_for(layer: dict[str, Any]) -> Callable[[], object]:
    dtype = {"fp32": torch.float32, "fp16": torch.float16}[layer["dtype"]]
    layout = torch.channels_last if layer["layout"] == "nhwc" else torch.contiguous_format
    data, *weights = (
        torch.empty(shape, dtype=dtype, device="cuda", memory_format=layout).uniform_(-1, 1)
        for shape in layer["input_shapes"]
    )
    if layer["op"] == "relu":
        return lambda: torch.relu(data)
    attributes = layer["attributes"]
    stride, pad = attributes["stride"], attributes["pad"]
    if layer["op"] == "conv":
        return lambda: torch.nn.functional.conv2d(data, weights[0], None, stride, pad)
    return lambda: torch.nn.functional.max_pool2d(data, attributes["kernel"], stride, pad)


def time_cold(operation: Callable[[], object], filler: Any) -> dict[str, object]:
    operation()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profiler:
        for _ in range(SAMPLES):
            filler.max()
            torch.cuda.synchronize()
            with torch.cuda.stream(SIDE_STREAM):
                operation()
            torch.cuda.synchronize()
    events = [event for event in profiler.events() if event.device_type.name == "CUDA"]
    events.sort(key=lambda event: event.time_range.start)
    events = [event for event in events if event.device_resource_id != events[0].device_resource_id]
    per_run = len(events) // SAMPLES
    runs = [events[start : start + per_run] for start in range(0, len(events), per_run)]
    return {
        "kernels": [event.name for event in runs[0] if not event.name.startswith("Mem")],
        "nanoseconds": 1e3 * statistics.median(sum(e.device_time for e in run) for run in runs),
    }


torch.backends.cudnn.allow_tf32 = False
SIDE_STREAM = torch.cuda.Stream()  # tells the operation's kernels from those that empty the cache
cache_filler = torch.zeros(torch.cuda.get_device_properties(0).L2_cache_size // 2, device="cuda")
layers = [row["layer"] for row in json.loads(Path(sys.argv[1]).read_text())["benchmarks"]]
times = {
    layer["case"]: time_cold(operation_for(layer), cache_filler)
    for layer in layers
    if layer["verified"] and "shared_with" not in layer
}
print(json.dumps(times, indent=1))
