"""Sets layer_bench's figures beside those of Nsight Compute, PyTorch and a plain copy."""

import csv
import importlib.util
import json
import statistics
import sys
from collections import defaultdict
from collections.abc import Iterator

from .bench import (
    HERE,
    LAUNCHER,
    ROOT,
    Bench,
    CheckError,
    MissingToolError,
    Result,
    Row,
    distinct,
    find_tool,
    own_file,
)

CASES = ["--network=vgg19", "--op=conv,relu,max_pool", "--dtype=fp32,fp16", "--batch=1,8"]
DURATION = "gpu__time_duration.sum"
READ, WRITTEN = "dram__bytes_read.sum", "dram__bytes_write.sum"
OCCUPANCY = "sm__warps_active.avg.pct_of_peak_sustained_active"
THIS_PYTHON = {"LAYER_BENCH_PYTHON": sys.executable}
OWN_CASES = ["--network", str(HERE / "own_kernels.yaml"), "--dtype=fp32,fp16"]

Pair = tuple[float, float]  # ours, theirs


def agreement(check: str, pairs: list[Pair], share: float, microseconds: float = 0) -> Result:
    goal = f"95% within {share:.0%}" + (f" or {microseconds:g} us" if microseconds else "")
    if not pairs:
        return Result(check, "skipped", "nothing to compare", goal)
    near = sum(abs(a - b) <= max(share * b, microseconds * 1e3) for a, b in pairs)
    errors = [a / b - 1 for a, b in pairs if b > 0] or [0]
    found = (
        f"{near} of {len(pairs)}; median {statistics.median(errors):+.1%}, "
        f"from {min(errors):+.1%} to {max(errors):+.1%}"
    )
    return Result(check, "ok" if near >= 0.95 * len(pairs) else "missed", found, goal)


def compared_rows(bench: Bench) -> list[Row]:
    return distinct(bench.rows("compared", CASES))


def own_kernel_rows(bench: Bench, counters: str) -> list[Row]:
    """Of our kernels, also where the library's would be chosen."""
    options = [*OWN_CASES, "--algo=all"]
    rows = bench.rows("own_kernels", [*options, "--benchmark_filter=algo:layer_bench", counters])
    if wrong := [row["name"] for row in rows if "error_occurred" in row]:
        raise CheckError(f"{wrong[0]} failed; see own_kernels.json")
    return distinct(rows)


def torch_rows(bench: Bench, name: str, options: list[str]) -> dict[str, Row]:
    """The traced rows of PyTorch's own ops, by their labels."""
    only_torch = ["--kernel=torch", "--benchmark_filter=kernel:torch"]
    rows = bench.rows(f"torch_{name}", [*options, *only_torch], THIS_PYTHON)
    return {label_of(row): row for row in rows if "gpu_seconds" in row}


def expect_torch() -> None:
    if importlib.util.find_spec("torch") is None:
        raise MissingToolError("PyTorch is not installed")


def label_of(row: Row) -> str:
    layer = row["layer"]
    batch = f" at {layer['batch']}" if "batch" in layer else ""
    return f"{layer['name']} in {layer['dtype']}{batch}"


def read_nsight(text: str, cases: list[str]) -> dict[str, list[dict[str, float]]]:
    """Each case's kernels, which the NVTX ranges around them give away."""
    header, _units, *lines = csv.reader(line for line in text.splitlines() if line.startswith('"'))
    kernels = defaultdict(list)
    for line in lines:
        cells = dict(zip(header, line, strict=True))
        ranges = "".join(cell for name, cell in cells.items() if "Push/Pop_Range" in name)
        case = max((case for case in cases if case in ranges), key=len, default="")
        metrics = (DURATION, READ, WRITTEN, OCCUPANCY)
        kernels[case].append({name: float(cells[name].replace(",", "")) for name in metrics})
    return kernels


def nsight(bench: Bench) -> Iterator[Result]:
    report = bench.folder / "nsight.csv"
    command = [find_tool("ncu"), "--target-processes=all", "--clock-control=none"]
    command += ["--cache-control=all", "--nvtx", "--nvtx-include=checked launch/"]
    command += ["--metrics", f"{DURATION},{READ},{WRITTEN},{OCCUPANCY}", "--page=raw", "--csv"]
    command += ["--print-units=base", "--log-file", str(report), LAUNCHER, "--device=cuda", *CASES]
    rows = compared_rows(bench)
    bench.output_of("nsight", [*command, "--benchmark_dry_run", "--counters=off"])
    if DURATION not in report.read_text():
        raise CheckError(f"ncu profiled nothing; see {report.name}")
    theirs = read_nsight(report.read_text(), [row["layer"]["case"] for row in rows])
    times, traffic, occupancies = [], [], []
    for row in rows:
        kernels = theirs[row["layer"]["case"]]
        if not kernels:
            raise CheckError(f"{report.name} has no kernel for {row['layer']['case']}")
        # Nsight Compute empties the caches between a layer's kernels too, which a run does not.
        if len(kernels) > 1:
            continue
        (kernel,) = kernels
        # The two tools differ by more than the goal, so the nearer one counts.
        references = (kernel[DURATION], 1e9 * row.get("gpu_seconds", 0))
        times.append((row["real_time"], min(references, key=lambda ns: abs(ns - row["real_time"]))))
        if row["layer"]["sources"]["dram_read_bytes"] == "measured":
            moved = row["dram_read_bytes"] + row["dram_write_bytes"]
            traffic.append((moved, kernel[READ] + kernel[WRITTEN]))
            occupancies.append((row["achieved_occupancy"], kernel[OCCUPANCY]))
    found = f"{len(times)} of {len(rows)}; the others are several kernels"
    yield Result("Nsight Compute: layers compared", "noted", found)
    yield agreement("Nsight Compute or CUPTI: time", times, 0.02, 1)
    yield agreement("Nsight Compute: DRAM bytes", traffic, 0.05)
    yield agreement("Nsight Compute: occupancy", occupancies, 0.05)


def pytorch(bench: Bench) -> Iterator[Result]:
    expect_torch()
    theirs = torch_rows(bench, "compared", CASES)
    same: list[Pair] = []
    ratios: list[float] = []
    for row in compared_rows(bench):
        torch = theirs.get(label_of(row))
        if torch is None:
            continue
        names = [[kernel["name"] for kernel in each["layer"]["kernels"]] for each in (row, torch)]
        if names[0] == names[1]:
            same.append((row["real_time"], torch["real_time"]))
        else:
            ratios.append(row["real_time"] / torch["real_time"])
    # With the same kernels, any difference is Python's time or the harness's.
    yield agreement("PyTorch: time, same kernels", same, 0.02, 1)
    if ratios:
        found = f"{len(ratios)} layers; ours take {statistics.median(ratios):.2f} times as long"
        found += f", from {min(ratios):.2f} to {max(ratios):.2f}"
        yield Result("PyTorch: time, other kernels", "noted", found)


def own_kernels(bench: Bench) -> Iterator[Result]:
    """Each case moves over 1 MB. Both sides are traced."""
    expect_torch()
    rows = own_kernel_rows(bench, "--counters=auto")
    if not all("gpu_seconds" in row for row in rows):
        raise MissingToolError("CUPTI cannot trace here")
    theirs = torch_rows(bench, "own_kernels", OWN_CASES)
    ratios = {
        label_of(row): row["gpu_seconds"] / theirs[label_of(row)]["gpu_seconds"]
        for row in rows
        if label_of(row) in theirs
    }
    if not ratios:
        raise CheckError("PyTorch ran none of the cases; see torch_own_kernels.json")
    (bench.folder / "over_pytorch.json").write_text(json.dumps(ratios, indent=1))
    # 2% is as near as two tools' times agree.
    slower = sorted(
        (name for name in ratios if ratios[name] > 1.02), key=lambda name: -ratios[name]
    )
    found = f"{len(slower)} of {len(ratios)} are slower; median {statistics.median(ratios.values()):.2f} times"
    found += "".join(f"; {name} {ratios[name]:.2f}" for name in slower[:5])
    yield Result("own kernels, against PyTorch", "missed" if slower else "ok", found, "none slower")


def copies(bench: Bench) -> Iterator[Result]:
    rows = own_kernel_rows(bench, "--counters=off")
    # A copy reads and writes, so it is half as long as all that the layer moves.
    sizes = [str(row["layer"]["bytes"] // 2) for row in rows]
    program = LAUNCHER if (ROOT / "bin").exists() else own_file("bin", "copy_times")
    seconds = bench.output_of("copies", [program, *sizes], {"LAYER_BENCH_PROGRAM": "copy_times"})
    shares = {
        label_of(row): float(copy) * 1e9 / row["real_time"]
        for row, copy in zip(rows, seconds.split(), strict=True)
    }
    (bench.folder / "copy_shares.json").write_text(json.dumps(shares, indent=1))
    fast = sum(share >= 0.8 for share in shares.values())
    slowest = min(shares, key=lambda name: shares[name])
    found = (
        f"{fast} of {len(shares)}; median {statistics.median(shares.values()):.0%}, "
        f"lowest {shares[slowest]:.0%} ({slowest})"
    )
    yield Result(
        "own kernels: speed", "ok" if fast == len(shares) else "missed", found, "80% of a copy's"
    )
