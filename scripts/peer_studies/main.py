"""Times every distinct layer in turns with PyTorch and ONNX Runtime, in fp32 with warm caches.

Needs torch, onnx and onnxruntime. Other options go to layer_bench, such as --op conv.
"""

import argparse
import dataclasses
import json
import math
import os
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch

from peer_studies import onnx_runtime
from peer_studies.ours import Layer, Worker, worker
from peer_studies.summary import Race, is_own_and_large, summarize

THREADS = len(os.sched_getaffinity(0))
CACHE_LINE = 64
WARM_UP_SECONDS = 0.005
SECONDS_FOR_IDLE_THREADS_TO_SLEEP = 0.015

Run = Callable[[], object]


def seconds_of(run: Run, device: str) -> float:
    """The median of five bursts of at least 100 µs, as ours is."""

    def burst(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            run()
        if device != "cpu":
            torch.cuda.synchronize()
        return (time.perf_counter() - start) / calls

    warm_up_ends = time.perf_counter() + WARM_UP_SECONDS
    each = burst(1)
    while time.perf_counter() < warm_up_ends:
        each = burst(1)
    calls = math.ceil(1e-4 / each) if device == "cpu" else 32
    return statistics.median(burst(calls) for _ in range(5))


def enter(ours: Worker, layer: Layer) -> Race:
    """Ranks the layer's engines."""
    first = ours.measure(layer, counters=True)
    floor = first["counters"].get("roofline_percent", math.nan) / 100 * first["seconds"]
    return Race(first["layer"], first["layer"]["engine"], floor, {})


def copy_of_bytes(count: int, device: str) -> Run:
    # NumPy asks for huge pages, as layer_bench does.
    source, target = (torch.from_numpy(np.ones(count // 4, "float32")).to(device) for _ in range(2))
    return lambda: target.copy_(source)


def bytes_touched(layer: Layer) -> int:
    """A slice reads whole cache lines, also where it skips a part of each."""
    if layer["op"] != "slice":
        return int(layer["bytes"])
    shape, given = layer["input_shapes"][0], layer["attributes"]
    order = [0, *range(2, len(shape)), 1] if layer["layout"] == "nhwc" else range(len(shape))
    offsets = 4 * np.arange(math.prod(shape)).reshape([shape[axis] for axis in order])
    cuts = [slice(None)] * len(shape)
    for axis, *bounds in zip(
        *(given[key] for key in ("axis", "begin", "end", "step")), strict=True
    ):
        cuts[axis] = slice(*bounds)
    read = offsets[tuple(cuts[axis] for axis in order)]
    return int(CACHE_LINE * np.unique(read // CACHE_LINE).size + 4 * read.size)


def peers_in(race: Race, device: str) -> list[tuple[str, Run]]:
    layer = race.layer
    runs: list[tuple[str, Run]] = []
    if layer["op"] in onnx_runtime.OPS:
        runs.append(("ONNX Runtime", onnx_runtime.run_of(layer, device, THREADS)))
    if is_own_and_large(race):
        runs.append(("a copy", copy_of_bytes(bytes_touched(layer) // 2, device)))
    return runs


def take_turns(ours: Worker, pytorch: Worker, race: Race, device: str) -> None:
    twins = pytorch.kernel_layers.get((race.layer["network"], race.layer["name"]), [])
    timers: list[tuple[str, Callable[[], float]]] = [
        ("layer_bench", partial(ours.seconds_of, race.layer)),
        *(("PyTorch", partial(pytorch.seconds_of, twin)) for twin in twins),
        *((name, partial(seconds_of, run, device)) for name, run in peers_in(race, device)),
    ]
    for name, timer in timers:
        time.sleep(SECONDS_FOR_IDLE_THREADS_TO_SLEEP)
        race.seconds[name] = min(race.seconds.get(name, math.inf), timer())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--turns", type=int, default=5, help="each runner's best one counts [5]")
    parser.add_argument("--out", type=Path, help="a file for every layer's times, as JSON")
    given, others = parser.parse_known_args()

    torch.set_num_threads(THREADS)
    os.environ["LAYER_BENCH_PYTHON"] = sys.executable
    options = [f"--device={given.device}", "--cache=warm", "--algo=best", "--counters=off"]
    options += [f"--benchmark_min_warmup_time={WARM_UP_SECONDS}", *others]
    for_pytorch = [*options, "--kernel=torch", "--layout=nchw,nhwc"]
    with worker(options) as ours, worker(for_pytorch) as pytorch:
        races = [enter(ours, layer) for layer in ours.distinct_layers()]
        # Whole passes, so that one slow spell of the machine cannot spoil all of a layer's turns.
        for race in races * given.turns:
            take_turns(ours, pytorch, race, given.device)
    if given.out:
        given.out.write_text(json.dumps([dataclasses.asdict(each) for each in races]))
    summarize(races)
    return 0


if __name__ == "__main__":
    sys.exit(main())
