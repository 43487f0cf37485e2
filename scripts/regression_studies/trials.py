"""Runs the trials, and keeps what each measured, so that a study can be stopped and resumed."""

import contextlib
import json
import math
import random
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Fields = dict[str, Any]

HERE = Path(__file__).resolve().parent
SCENARIOS = {
    "ab": ("unchanged", "loaded", "planted", "sse41"),
    "compare": ("unchanged", "loaded", "planted", "sse41"),
    "check": ("unchanged", "lenient", "loaded", "planted", "uniform"),
}
# A rate of false alarms needs all the trials. These judge many cases in each, so they need fewer.
SHARES_OF_TRIALS = {"planted": 0.55, "lenient": 0.25, "uniform": 0.25, "sse41": 0.25}
PLANTED_LAYERS = 4
SLOWDOWNS = {"ab": 0.10, "compare": 0.25, "check": 0.15}
AB_SECONDS = {"unchanged": 88, "planted": 88, "loaded": 30, "sse41": 20}
CHECK_SECONDS = 88
LOADED_CHECK_SECONDS = 45
TRIALS_OF_A_BASELINE = 5
BASELINE_AGE_SECONDS = 20 * 60

# Copies memory in bursts, for about two thirds of the time.
COMPETITOR = """
import random, time
source, target = bytearray(1 << 26), bytearray(1 << 26)
while True:
    end = time.monotonic() + random.uniform(0.1, 2)
    while time.monotonic() < end:
        target[:] = source
    time.sleep(random.uniform(0.05, 1))
"""


def trials_of(scenario: str, trials: int) -> list[int]:
    """Spread over the whole study, so that they see as many states of the machine."""
    count = math.ceil(round(SHARES_OF_TRIALS.get(scenario, 1) * trials, 6))
    return [number * trials // count for number in range(count)]


@contextlib.contextmanager
def competing_load() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", COMPETITOR]) as competitor:
        try:
            yield
        finally:
            competitor.kill()


def output_of(words: list[str]) -> str:
    """Status 1 is a gate that failed, which is a result."""
    finished = subprocess.run(words, capture_output=True, text=True, check=False)
    if finished.returncode not in (0, 1, 3) or not finished.stdout:
        raise RuntimeError(f"{shlex.join(words)} failed: {finished.stderr}")
    return finished.stdout


@dataclass
class Study:
    build: Path
    folder: Path
    trials: int

    @property
    def program(self) -> str:
        return str(self.build / "bin/layer_bench")

    def file(self, tool: str, scenario: str, trial: int, suffix: str = ".json") -> Path:
        return self.folder / f"{tool}_{scenario}_{trial}{suffix}"

    def shapes(self) -> dict[str, str]:
        """Of each layer's output."""
        words = [self.program, "describe", str(HERE / "layers.yaml"), "--format", "json"]
        rows = json.loads(output_of(words))["rows"]
        shapes = {row["name"]: "x".join(map(str, row["output_shapes"][0])) for row in rows}
        if len(set(shapes.values())) != len(shapes):
            raise RuntimeError("two layers of the study have the same output shape")
        return shapes

    def planted(self, trial: int) -> dict[str, str]:
        """Output shapes by layer. Trials take the layers in turn, so that all get one."""
        shapes = self.shapes()
        names = random.Random(0).sample(sorted(shapes), len(shapes))
        first = trials_of("planted", self.trials).index(trial) * PLANTED_LAYERS
        chosen = [names[i % len(names)] for i in range(first, first + PLANTED_LAYERS)]
        return {name: shapes[name] for name in chosen}

    def command(self, tool: str, scenario: str, trial: int) -> list[str]:
        variables = []
        if scenario == "sse41":
            variables = ["ONEDNN_MAX_CPU_ISA=SSE41"]
        if scenario in ("planted", "uniform"):
            slowed = self.planted(trial) if scenario == "planted" else self.shapes()
            variables = [
                f"LD_PRELOAD={self.build}/lib/libplanted_slowdown.so",
                f"SLOW_BY={SLOWDOWNS[tool]}",
                f"SLOW_OUTPUTS={','.join(slowed.values())}",
            ]
        return ["env", *variables, self.program, "--device=cpu", f"--network={HERE}/layers.yaml"]

    def baseline(self, trial: int) -> Path:
        """Measures it, if it is missing."""
        file = self.folder / f"{trial // TRIALS_OF_A_BASELINE}.baseline"
        if not file.exists():
            options = self.command("check", "unchanged", trial)[-2:]
            words = [self.program, "baseline", "save", *options, f"--baseline={file}"]
            subprocess.run(words, capture_output=True, check=True)
        return file

    def words(self, tool: str, scenario: str, trial: int) -> list[str]:
        new = self.command(tool, scenario, trial)
        if tool == "compare":
            return [*new, "--runs=5", "--benchmark_format=json"]
        if tool == "check":
            seconds = LOADED_CHECK_SECONDS if scenario == "loaded" else CHECK_SECONDS
            options = [f"--max-time={seconds}", "--format=json"]
            options += ["--threshold=10%"] if scenario == "lenient" else []
            return [*new[:-2], "check", str(self.baseline(trial)), *options]
        old = self.command(tool, "unchanged", trial)
        sides = ["--old", shlex.join(old), "--new", shlex.join(new)]
        return [self.program, "ab", *sides, f"--max-time={AB_SECONDS[scenario]}", "--format=json"]

    def measure(self, tool: str, scenario: str, trial: int) -> None:
        if self.file(tool, scenario, trial).exists():
            return
        if tool == "check":
            age = time.time() - self.baseline(trial).stat().st_mtime
            time.sleep(max(0, BASELINE_AGE_SECONDS - age))
        with competing_load() if scenario == "loaded" else contextlib.nullcontext():
            start = time.monotonic()
            text = output_of(self.words(tool, scenario, trial))
            seconds = time.monotonic() - start
        self.file(tool, scenario, trial, ".seconds").write_text(f"{seconds:.1f}")
        self.file(tool, scenario, trial).write_text(text)
        print(f"trial {trial}, {tool}, {scenario}: {seconds:.0f} s", file=sys.stderr, flush=True)

    def finished(self, tool: str, scenario: str) -> list[int]:
        wanted = trials_of(scenario, self.trials)
        return [trial for trial in wanted if self.file(tool, scenario, trial).exists()]

    def seconds(self, tool: str, scenario: str, trial: int) -> float:
        return float(self.file(tool, scenario, trial, ".seconds").read_text())

    def stored(self, tool: str, scenario: str, trial: int) -> Fields:
        report: Fields = json.loads(self.file(tool, scenario, trial).read_text())
        return report
