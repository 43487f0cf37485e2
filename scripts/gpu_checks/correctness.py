"""Checks of what must hold: right outputs, clean kernels, and features that work."""

import json
import math
import os
import re
import shlex
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from .bench import (
    HERE,
    LAUNCHER,
    Bench,
    Result,
    Row,
    distinct,
    failure_of,
    find_tool,
    is_counted,
    is_measured,
    own_file,
)

SAMPLES = ["--network", str(HERE / "sample_layers.yaml"), "--layout=nchw,nhwc"]
VERIFY_ONLY = ["--benchmark_dry_run", "--counters=off"]
NETWORKS = ["mobilenet_v1_0.5", "vgg19", "ssd300_vgg16", "yolov5l6"]
CONV = "{op: conv, input: [8, 128, 56, 56], channels: 128, kernel: 3, pad: 1, bias: true}"


def verdict_on(check: str, rows: list[Row], may_skip: bool = False) -> Result:
    verified = sum(map(is_measured, rows))
    skipped = sum("skipped" in row for row in rows)
    found = f"{verified} of {len(rows)} rows right, {len(distinct(rows))} distinct"
    if skipped:
        found += f"; {skipped} skipped"
    holds = verified > 0 and verified + (skipped if may_skip else 0) == len(rows)
    return Result(check, "ok" if holds else "FAILED", found, "none wrong" if may_skip else "all")


def side_by_side(bench: Bench, runs: dict[str, list[str]]) -> list[Row]:
    """For runs whose times do not matter."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        parts = pool.map(lambda name: bench.rows(name, runs[name], {"OMP_NUM_THREADS": "2"}), runs)
        return [row for part in parts for row in part]


def doctor(bench: Bench) -> Iterator[Result]:
    device = str(bench.folder / "device.yaml")
    finished = bench.run("doctor", [LAUNCHER, "doctor", "--format=json", "--save-device", device])
    if not finished.stdout:
        raise failure_of("doctor", finished)
    for row in json.loads(finished.stdout)["rows"]:
        check, status = f"doctor: {row['part']}", row["status"]
        if status == "broken" or (row["part"], status) == ("gpu", "absent"):
            yield Result(check, "FAILED", row["detail"])
        elif status != "ok" or row["part"] == "gpu":
            yield Result(check, "ok" if status == "ok" else "missed", row["detail"])


def default_run(bench: Bench) -> Iterator[Result]:
    start = time.monotonic()
    rows = bench.rows("default", [])
    seconds = time.monotonic() - start
    yield verdict_on("networks in fp32", rows)
    counted = sum(map(is_counted, rows))
    yield Result(
        "default run",
        "ok" if seconds <= 120 and counted == len(rows) else "missed",
        f"{seconds:.0f} s; {counted} of {len(rows)} rows have counters",
        "120 s, with counters",
    )


def half_precision(bench: Bench) -> Iterator[Result]:
    runs = {f"fp16_{name}": ["--network", name, "--dtype=fp16", *VERIFY_ONLY] for name in NETWORKS}
    yield verdict_on("networks in fp16", side_by_side(bench, runs))


def samples(bench: Bench) -> Iterator[Result]:
    dtypes = ["fp32", "tf32", "fp16", "bf16", "fp64", "int8", "fp8"]
    runs = {f"samples_{dtype}": [*SAMPLES, "--dtype", dtype, *VERIFY_ONLY] for dtype in dtypes}
    yield verdict_on("samples in 7 dtypes", side_by_side(bench, runs), may_skip=True)


def models(bench: Bench) -> Iterator[Result]:
    transformers = ["--network=bert_base,llama_layer", *VERIFY_ONLY]
    runs = {f"transformers_{t}": [*transformers, "--dtype", t] for t in ["fp32", "fp16", "bf16"]}
    yield verdict_on("transformers", side_by_side(bench, runs))
    training = ["--network=resnet50", "--op=conv,dense", "--dtype=fp32,fp16", *VERIFY_ONLY]
    runs = {name: [*training, "--pass", name] for name in ["backward_data", "backward_weights"]}
    yield verdict_on("backward passes", side_by_side(bench, runs))


def sanitizer(bench: Bench) -> Iterator[Result]:
    command = [find_tool("compute-sanitizer"), "--target-processes=all", "--error-exitcode=9"]
    command += ["--kernel-name=kns=layer_bench", "--kernel-name-exclude=kns=read_zeros"]
    command += ["--kernel-name-exclude=kns=block_stream", "--kernel-name-exclude=kns=spin"]
    run = [LAUNCHER, "--device=cuda", *SAMPLES, "--dtype=fp32,fp16", *VERIFY_ONLY]
    ops = set(re.findall(r"op: (\w+)", (HERE / "sample_layers.yaml").read_text()))
    run += ["--op", ",".join(sorted(ops - {"conv", "conv_transpose", "dense", "matmul"}))]
    # Where cuDNN has an engine, ours is a further candidate.
    run += ["--algo=all", "--benchmark_filter=-algo:cudnn", "--benchmark_format=csv"]

    def check_with(tool: str) -> Result:
        finished = bench.run(tool, [*command, "--tool", tool, *run])
        summary = re.search(r"SUMMARY: (.*)", finished.stdout)
        if summary is None:
            raise failure_of(tool, finished)
        found = f"{summary[1]} in {finished.stdout.count('/manual_time')} cases"
        return Result(
            f"own kernels: {tool}", "ok" if finished.returncode == 0 else "FAILED", found, "clean"
        )

    with ThreadPoolExecutor() as pool:
        yield from pool.map(check_with, ["memcheck", "racecheck", "synccheck"])


def plan(bench: Bench) -> Iterator[Result]:
    options = ["--network=vgg19", "--op=conv,max_pool", "--dtype=fp16"]
    device = str(bench.folder / "device.yaml")
    bench.run("plan_device", [LAUNCHER, "doctor", "--save-device", device])
    command = [LAUNCHER, "plan", *options, "--target", device]
    planned = json.loads(bench.output_of("plan", [*command, "--format=json"]))["rows"]
    rows = bench.rows("planned", [*options, *VERIFY_ONLY])
    same = sum(
        a.get("engine", "") == b["layer"].get("engine") for a, b in zip(planned, rows, strict=True)
    )
    found = f"{same} of {len(rows)} layers get the engine that was planned"
    yield Result("plan", "ok" if same == len(rows) else "missed", found, "all")


def engines(bench: Bench) -> Iterator[Result]:
    layers = [
        CONV,
        "{op: dense, input: [16, 4096], channels: 4096}",
        "{op: layer_norm, input: [512, 768]}",
    ]
    options = [f"--layer={layer}" for layer in layers]
    options += ["--algo=best", "--cache=cold,warm", "--dtype=fp16", "--counters=off"]
    rows = bench.rows("engines", options)
    yield verdict_on("--algo best, cold and warm", rows)
    trials = [trial for row in rows for trial in row["layer"].get("engines", [])]
    unfit = sorted({trial["name"] for trial in trials if "seconds" not in trial})
    found = f"{len(trials)} trials; {', '.join(unfit) or 'no engine'} failed or was wrong"
    yield Result("engines on trial", "noted", found)


def gate(bench: Bench) -> Iterator[Result]:
    """Sets the GPU against itself, in turns and from stored runs."""
    options = ["--network=mobilenet_v1_0.5", "--op=conv", "--counters=off"]
    side = shlex.join([LAUNCHER, "--device=cuda", *options])
    for name in ("gate_old", "gate_new"):
        bench.rows(name, [*options, "--runs=3"])
    baseline = str(bench.folder / "gate.baseline")
    save = [LAUNCHER, "baseline", "save", "--device=cuda", *options, "--max-time=20"]
    bench.output_of("baseline", [*save, "--baseline", baseline])
    commands = {
        "check": [baseline, "--max-time=20"],
        "ab": ["--old", side, "--new", side, "--max-time=25"],
        "compare": [str(bench.folder / f"gate_{name}.json") for name in ("old", "new")],
    }
    for command, words in commands.items():
        finished = bench.run(command, [LAUNCHER, command, *words, "--format=json"])
        if finished.returncode not in (0, 1, 3):
            raise failure_of(command, finished)
        report = json.loads(finished.stdout)
        counts = ", ".join(f"{count} {word}" for word, count in report["counts"].items() if count)
        found = f"{counts}; {report.get('detectable', math.inf):.1%} is detectable"
        passes = report["gate"] == "passed"
        yield Result(f"{command}, unchanged", "ok" if passes else "FAILED", found, "no alarm")


def extras(bench: Bench) -> Iterator[Result]:
    """Also saves the raw records."""
    metric = "lts__t_bytes.sum"
    (row,) = bench.rows(
        "records",
        ["--layer", CONV, "--dtype=fp16", "--metric", metric],
        {"LAYER_BENCH_CUPTI_RECORDS": str(bench.folder / "cupti_records")},
    )
    if metric in row:
        ratio = row["executed_flops"] / row["flops"]
        found = f"executed flops are {ratio:.3f} times the textbook's; {row[metric]:.3g} B in L2"
        yield Result(
            "fp16 conv's counters", "ok" if 0.9 < ratio < 1.5 else "FAILED", found, "near 1"
        )
    else:
        yield Result("fp16 conv's counters", "skipped", "; ".join(row["layer"].get("warnings", [])))
    plugin = own_file("lib", "liblayer_bench_nvml_energy.so")
    (row,) = bench.rows("energy", ["--layer", CONV, "--counters=off", "--counter-plugin", plugin])
    if "energy_joules" in row:
        found = f"{row['energy_joules']:.3g} J a run, at {row['power_watts']:.0f} W"
        yield Result("energy plugin", "ok", found)
    else:
        yield Result("energy plugin", "FAILED", row.get("error_message", "no energy"))
