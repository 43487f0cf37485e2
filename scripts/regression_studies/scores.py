"""Judges the stored trials, and counts how often each tool was right."""

import json
import statistics
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from .trials import SCENARIOS, Fields, Study, output_of


@dataclass
class Outcome:
    """What one tool made of one trial."""

    verdicts: dict[str, str]  # by layer
    seconds: float
    detectable: float | None = None
    blame_kernel: set[str] = field(default_factory=set)
    is_undecided: bool = False
    has_total_verdict: bool = False

    def regressed(self) -> set[str]:
        return {layer for layer, verdict in self.verdicts.items() if verdict == "regressed"}


def layer_of(case: str) -> str:
    return case.split("/")[2]


def outcome_of(report: Fields, seconds: float) -> Outcome:
    rows = report["rows"]
    return Outcome(
        {layer_of(row["case"]): row["verdict"] for row in rows},
        seconds,
        report.get("detectable"),
        {layer_of(row["case"]) for row in rows if "another kernel" in row["cause"]},
        report["gate"] == "undecided",
        any(network["verdict"] != "inconclusive" for network in report["networks"]),
    )


def by_compare_py(script: Path, old: Path, new: Path, seconds: float) -> Outcome:
    """It has no verdict, so a row counts if its U test passes and its median is 5% slower."""
    with tempfile.NamedTemporaryFile(suffix=".json") as dump:
        output_of([sys.executable, str(script), "-d", dump.name, "benchmarks", str(old), str(new)])
        rows = {row["name"]: row for row in json.loads(Path(dump.name).read_text())}
    verdicts = {}
    for name, row in rows.items():
        if row.get("utest") and row["run_type"] == "iteration":
            change = rows[f"{name}_median"]["measurements"][0]["time"]
            is_slower = row["utest"]["time_pvalue"] < 0.05 and change > 0.05
            verdicts[layer_of(name)] = "regressed" if is_slower else "not flagged"
    return Outcome(verdicts, seconds)


def outcomes_of(study: Study, tool: str, scenario: str, compare_py: Path | None) -> list[Outcome]:
    if tool != "compare":
        return [
            outcome_of(study.stored(tool, scenario, trial), study.seconds(tool, scenario, trial))
            for trial in study.finished(tool, scenario)
        ]
    outcomes = []
    unchanged = study.finished("compare", "unchanged")
    for trial in study.finished(tool, scenario) if len(unchanged) > 1 else []:
        # From a distant trial, as a baseline would be, so that the machine has had time to change.
        earlier = unchanged[(trial + max(1, len(unchanged) // 3)) % len(unchanged)]
        old = study.file("compare", "unchanged", earlier)
        new = study.file("compare", scenario, trial)
        seconds = study.seconds("compare", "unchanged", earlier)
        seconds += study.seconds("compare", scenario, trial)
        if compare_py:
            outcomes.append(by_compare_py(compare_py, old, new, seconds))
        else:
            words = [study.program, "compare", str(old), str(new), "--format=json"]
            outcomes.append(outcome_of(json.loads(output_of(words)), seconds))
    return outcomes


def share(hits: list[bool]) -> str:
    return f"{sum(hits)} of {len(hits)} ({100 * statistics.mean(hits):.0f}%)" if hits else ""


def share_of(wanted: str, outcomes: list[Outcome]) -> str:
    return share([verdict == wanted for each in outcomes for verdict in each.verdicts.values()])


def scores(study: Study, tool: str, by_scenario: dict[str, list[Outcome]]) -> dict[str, str]:
    unchanged, lenient, loaded, planted, uniform, sse41 = (
        by_scenario.get(scenario, [])
        for scenario in ("unchanged", "lenient", "loaded", "planted", "uniform", "sse41")
    )
    slowed = [set(study.planted(trial)) for trial in study.finished(tool, "planted")]
    with_layers = list(zip(planted, slowed, strict=False))
    detectable = [each.detectable for each in unchanged if each.detectable]
    seconds = [each.seconds for each in unchanged + planted]
    return {
        "Nothing changed: gate failed": share([bool(each.regressed()) for each in unchanged]),
        "The same, under load": share([bool(each.regressed()) for each in loaded]),
        "Nothing changed: undecided": share([each.is_undecided for each in unchanged]),
        "Undecided under load": share([each.is_undecided for each in loaded]),
        "Unchanged cases called `same`": share_of("same", unchanged),
        "The same, at a threshold of 10%": share_of("same", lenient),
        "The unchanged total has a verdict": share([each.has_total_verdict for each in unchanged]),
        "Every layer slowed: gate failed": share([bool(each.regressed()) for each in uniform]),
        "Its cases called `regressed`": share_of("regressed", uniform),
        "Planted slowdowns caught": share(
            [layer in each.regressed() for each, layers in with_layers for layer in layers]
        ),
        "Trials that also blamed another layer": share(
            [bool(each.regressed() - layers) for each, layers in with_layers]
        ),
        "Their other cases called `same`": share(
            [
                verdict == "same"
                for each, layers in with_layers
                for layer, verdict in each.verdicts.items()
                if layer not in layers
            ]
        ),
        "Smallest detectable slowdown, median": (
            f"{100 * statistics.median(detectable):.1f}%" if detectable else "not given"
        ),
        "Seconds a trial, median and most": (
            f"{statistics.median(seconds):.0f}, {max(seconds):.0f}" if seconds else ""
        ),
        "SSE4.1: gate failed": share([bool(each.regressed()) for each in sse41]),
        "Its regressions with the kernel as cause": share(
            [layer in each.blame_kernel for each in sse41 for layer in each.regressed()]
        ),
    }


def table(study: Study, tools: list[str], compare_py: Path | None) -> str:
    judges: dict[str, tuple[str, Path | None]] = {tool: (tool, None) for tool in tools}
    if compare_py and "compare" in tools:
        judges["compare.py"] = ("compare", compare_py)
    columns = [
        scores(
            study,
            tool,
            {each: outcomes_of(study, tool, each, script) for each in SCENARIOS[tool]},
        )
        for tool, script in judges.values()
    ]
    lines = [["", *judges], ["---"] * (len(judges) + 1)]
    lines += [[measure, *(column[measure] for column in columns)] for measure in columns[0]]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
