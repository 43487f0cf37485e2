"""Reads the options, runs what is missing, and prints the tables."""

import argparse
from pathlib import Path

from . import history_scale, scores
from .trials import HERE, SCENARIOS, Study, trials_of

PARTS = ("ab", "compare", "check", "history")


def measure(study: Study, tools: list[str], only: list[str] | None) -> None:
    for trial in range(study.trials if "check" in tools else 0):
        study.baseline(trial)  # first, so that they age meanwhile
    for trial in range(study.trials):
        for tool in tools:
            for scenario in SCENARIOS[tool]:
                if trial in trials_of(scenario, study.trials) and scenario in (only or [scenario]):
                    study.measure(tool, scenario, trial)


def main() -> int:
    parser = argparse.ArgumentParser(
        description="Measures how often check, compare and ab are right, and how quick the history is.",
        epilog="Run scripts/test first, which builds it all; then leave the machine alone.",
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)} [all]")
    parser.add_argument("--trials", type=int, default=20, help="[20]")
    parser.add_argument(
        "--only",
        action="append",
        choices=sorted({scenario for each in SCENARIOS.values() for scenario in each}),
        help="measures just this scenario; repeatable",
    )
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("study_results"),
        help="trials found there are not repeated",
    )
    parser.add_argument("--build", type=Path, default=HERE.parent.parent / ".build/release")
    parser.add_argument(
        "--compare-py", type=Path, help="Google Benchmark's tools/compare.py; it needs SciPy"
    )
    arguments = parser.parse_args()
    parts = arguments.parts or PARTS
    if unknown := set(parts) - set(PARTS):
        parser.error(f"no part is called {', '.join(sorted(unknown))}")
    if arguments.trials < 2:
        parser.error("--trials must be at least 2")
    study = Study(arguments.build.resolve(), arguments.out.resolve(), arguments.trials)
    if not (study.build / "lib/libplanted_slowdown.so").exists():
        parser.error(f"{study.build} holds no build of the tests; scripts/test makes one")

    if tools := [part for part in parts if part != "history"]:
        # Their number decides which layers each trial slows.
        study.folder.mkdir(parents=True, exist_ok=True)
        count = study.folder / "trials"
        if count.exists() and count.read_text() != str(study.trials):
            parser.error(f"{study.folder} holds a study of {count.read_text()} trials")
        count.write_text(str(study.trials))
        measure(study, tools, arguments.only)
        print(scores.table(study, tools, arguments.compare_py), end="\n\n")
    if "history" in parts:
        print(history_scale.table(study.program))
    return 0
