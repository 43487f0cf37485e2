#!/usr/bin/env python3
"""Repeats the default run, and tells its time and memory, and how well two of them agree."""

import argparse
import itertools
import json
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROGRAM = Path(__file__).resolve().parent.parent / "layer_bench"
USUAL_SECONDS_OF_A_ROW = 0.5  # Google Benchmark's default
LARGE_BYTES = 6e6

Times = dict[str, float]


@dataclass(frozen=True)
class Run:
    seconds: float
    mebibytes: float
    rows: list[dict[str, Any]]

    def own_rows(self) -> list[dict[str, Any]]:
        """Those that have samples of their own."""
        return [row for row in self.rows if "shared_with" not in row["layer"]]

    def times(self) -> Times:
        units = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
        return {row["name"]: row["real_time"] * units[row["time_unit"]] for row in self.own_rows()}

    def quiet_times(self) -> Times:
        rows = [row for row in self.own_rows() if "quiet_seconds" in row["layer"]]
        return {row["name"]: row["layer"]["quiet_seconds"] for row in rows}

    def summary(self) -> str:
        shares = [row["roofline_percent"] for row in self.rows if "roofline_percent" in row]
        relus = [
            row["roofline_percent"]
            for row in self.own_rows()
            if row["layer"]["op"] == "relu" and row["layer"]["bytes"] > LARGE_BYTES
        ]
        verified = sum(row["layer"]["verified"] for row in self.rows)
        sooner = USUAL_SECONDS_OF_A_ROW * len(self.rows) / self.seconds
        return (
            f"{len(self.rows)} rows, {verified} verified, in {self.seconds:.1f} s and "
            f"{self.mebibytes:.0f} MiB: {sooner:.1f} times sooner; "
            f"at least {min(row['layer']['samples'] for row in self.rows)} samples; "
            f"at most {max(shares):.0f}% of the roofline, "
            f"and {statistics.median(relus or [0]):.0f}% in the median of {len(relus)} large ReLUs"
        )


def run_once(program: Path, options: list[str]) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "run.json"
        start = time.perf_counter()
        command = [str(program), f"--benchmark_out={file}", *options]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status != 0:
            raise SystemExit("the run failed")
        rows = json.loads(file.read_text())["benchmarks"]
    return Run(seconds, usage.ru_maxrss / 1024, [row for row in rows if "flops" in row])


def agreement(runs: list[Times]) -> str:
    """How far the median row differs, over every pair of runs."""
    medians = [
        statistics.median(max(a[name] / b[name], b[name] / a[name]) - 1 for name in a.keys() & b)
        for a, b in itertools.combinations(runs, 2)
    ]
    return (
        f"{statistics.median(medians):.1%}, "
        f"from {min(medians):.1%} to {max(medians):.1%} over {len(medians)} pairs"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--repeat", type=int, default=6)
    parser.add_argument("--old", type=Path, help="another build's program, which takes turns")
    given, options = parser.parse_known_args()
    if given.repeat < 2:
        parser.error("--repeat must be at least 2")

    runs: dict[Path, list[Run]] = {program: [] for program in (PROGRAM, given.old) if program}
    for program in runs:  # so that each has probed its peaks
        subprocess.run([program, "--op=dense", *options], check=True, capture_output=True)
    for _ in range(given.repeat):
        for program, made in runs.items():
            made.append(run_once(program, options))
    for program, made in runs.items():
        print(program, *(run.summary() for run in made), sep="\n  ")
        print(f"  the median row's time differs by {agreement([run.times() for run in made])}")
        if all(quiet := [run.quiet_times() for run in made]):
            print(f"  its quiet time differs by {agreement(quiet)}")


if __name__ == "__main__":
    main()
