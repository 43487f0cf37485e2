"""Checks of what most people run: convolutions, a sweep of precisions, and their counters."""

import statistics
import time
from collections.abc import Iterator

from .bench import HERE, Bench, Result, Row, distinct, is_counted, is_measured
from .comparisons import agreement
from .correctness import VERIFY_ONLY, side_by_side, verdict_on

ATTENTION = "{op: attention, input: [[4, 16, 1024, 64], [4, 16, 1024, 64], [4, 16, 1024, 64]]}"
DENSE = "{op: dense, input: [4096, 4096], channels: 4096}"
DECODE_DENSE = "{op: dense, input: [16, 8192], channels: 8192}"


def convolutions(bench: Bench) -> Iterator[Result]:
    start = time.monotonic()
    rows = bench.rows("main", ["--benchmark_filter=conv"])
    yield verdict_on("main job", rows)
    found = f"{time.monotonic() - start:.0f} s; {sum(map(is_counted, rows))} rows have counters"
    yield Result("main job: duration", "noted", found)
    traced = [row for row in distinct(rows) if "gpu_seconds" in row]
    times = [(row["real_time"], 1e9 * row["gpu_seconds"]) for row in traced]
    yield agreement("main job: time, against CUPTI", times, 0.02, 1)
    # Both of two rows must be that exact for a change of 5% to show between them.
    noises = [row["layer"].get("noise", 1) for row in distinct(rows) if row["real_time"] < 20_000]
    if noises:
        exact = sum(noise <= 0.025 for noise in noises)
        found = f"{exact} of {len(noises)}; median {statistics.median(noises):.1%}"
        holds = exact >= 0.95 * len(noises)
        goal = "95% within 2.5%"
        yield Result("main job: noise under 20 us", "ok" if holds else "missed", found, goal)


def precisions(bench: Bench) -> Iterator[Result]:
    options = ["--network=mobilenet_v1_0.5,bert_base", "--op=conv,dense", *VERIFY_ONLY]
    dtypes = ["fp32", "tf32", "bf16", "fp8", "int8"]
    runs = {f"precisions_{dtype}": [*options, "--dtype", dtype] for dtype in dtypes}
    yield verdict_on("conv and dense in 5 dtypes", side_by_side(bench, runs), may_skip=True)


def products(bench: Bench) -> Iterator[Result]:
    options = ["--network", str(HERE / "sample_products.yaml"), *VERIFY_ONLY]
    runs = {f"products_{dtype}": [*options, "--dtype", dtype] for dtype in ("int8", "fp8")}
    rows = side_by_side(bench, runs)
    yield verdict_on("8-bit products", rows, may_skip=True)
    # Any other reason is one that cuBLAS's manual gives beforehand.
    refused = [
        f"{row['layer']['name']} in {row['layer']['dtype']}"
        for row in rows
        if any(word in row["layer"].get("fallback", "") for word in ("cublasLt", "no engine"))
    ]
    found = f"it refused {', '.join(refused) or 'none'}"
    yield Result("cuBLASLt, on what its manual lists", "missed" if refused else "ok", found, "all")
    large = bench.rows(
        "large_product", ["--layer", DENSE, "--dtype=bf16,fp8,int8", "--counters=off"]
    )
    speeds = [
        f"{row['layer']['dtype']} {row['arithmetic_throughput'] / 1e3:.0f}"
        for row in distinct(large)
    ]
    yield Result("a product of 4096 cubed", "noted", f"{', '.join(speeds)} TFLOP/s")


def weights(bench: Bench) -> Iterator[Result]:
    formats = ["int8", "int4", "fp8", "mxfp8", "mxfp4", "nvfp4"]
    options = ["--dtype=bf16,fp16", *VERIFY_ONLY, "--network"]
    runs = {
        f"weights_{each}": [*options, str(HERE / "sample_weights.yaml"), "--weights", each]
        for each in formats
    }
    runs["weights_groups"] = [*options, str(HERE / "sample_groups.yaml")]
    yield verdict_on("narrow weights", side_by_side(bench, runs), may_skip=True)
    options = ["--layer", DECODE_DENSE, "--dtype=bf16", "--counters=off"]
    rows = bench.rows("large_weights", [*options, "--weights", ",".join(["none", *formats])])
    times = [
        f"{row['layer']['attributes'].get('weights', 'bf16')} {row['real_time'] / 1e3:.1f}"
        for row in distinct(rows)
    ]
    yield Result("16 rows by 8192 x 8192 weights", "noted", f"{', '.join(times)} us")


def language_models(bench: Bench) -> Iterator[Result]:
    options = ["--set=phase=prefill,decode", "--set=page_size=0,16", "--batch=2", *VERIFY_ONLY]
    runs = {
        f"config_{config.stem}": ["--network", str(config), "--set=length=96", *options]
        for config in sorted((HERE / "sample_models").glob("*.json"))
    }
    yield verdict_on("language models", side_by_side(bench, runs))


def counted_flops(check: str, rows: list[Row]) -> Result:
    """Padding to whole tiles adds flops, and Winograd saves some."""
    if not all(map(is_measured, rows)):
        return verdict_on(check, rows)
    if not all(map(is_counted, rows)):
        warnings = {warning for row in rows for warning in row["layer"].get("warnings", [])}
        return Result(check, "missed", "; ".join(sorted(warnings)), "counted")
    ratio = sum(row["executed_flops"] for row in rows) / sum(row["flops"] for row in rows)
    found = f"executed flops are {ratio:.3f} times the textbook's"
    return Result(check, "ok" if 0.4 < ratio < 2 else "FAILED", found, "near 1")


def counters(bench: Bench) -> Iterator[Result]:
    for name, layer in (("attention", ATTENTION), ("cuBLASLt", DENSE)):
        rows = bench.rows(f"counters_{name}", ["--layer", layer, "--dtype=fp16"])
        yield counted_flops(f"counters of {name}", rows)
    profile = [
        "profile",
        "resnet50",
        "--batch=16",
        "--dtype=fp16",
        "--benchmark_filter=^conv.*layer2",
    ]
    yield counted_flops("counters under profile", bench.rows("counters_profile", profile))
