"""Times the history's commands on made-up runs, since real ones would take days."""

import json
import random
import subprocess
import tempfile
import time
from pathlib import Path

from .trials import Fields, output_of

ROWS = 1000
SIZES = (250, 500, 1000)
STEP_RUN = 200
CREEP_OF_EACH_RUN = 0.001


def made_up_run(number: int, dice: random.Random) -> Fields:
    """Every hundredth layer steps by 20% in one run, and the layer after it creeps."""
    rows = []
    for layer in range(ROWS):
        nanoseconds = 1000 * (layer + 1) * dice.lognormvariate(0, 0.02)
        if layer % 100 == 0 and number >= STEP_RUN:
            nanoseconds *= 1.2
        if layer % 100 == 1:
            nanoseconds *= 1 + CREEP_OF_EACH_RUN * number
        names = ("compute", "integer", "memory", "launch")
        probes = {name: round(1e-4 * dice.lognormvariate(0, 0.01), 8) for name in names}
        fields = {"engine": "made_up", "visits": [{"probes": probes}]}
        name = f"conv/made_up/layer{layer}/fp32/auto/b1"
        rows.append({"name": name, "real_time": round(nanoseconds), "layer": fields})
    return {"context": {"device": {"kind": "cpu", "name": "made up"}}, "benchmarks": rows}


def timed(words: list[str]) -> tuple[float, str]:
    """The best of three."""
    seconds, text = [], ""
    for _ in range(3):
        start = time.monotonic()
        text = output_of(words)
        seconds.append(time.monotonic() - start)
    return min(seconds), text


def rightly_found(findings: list[Fields]) -> str:
    def is_planted(finding: Fields) -> bool:
        layer = int(finding["case"].split("/")[2].removeprefix("layer"))
        if finding["kind"] == "step":
            return layer % 100 == 0 and finding["run"] == STEP_RUN
        return layer % 100 == 1

    findings = [finding for finding in findings if finding["subject"] == "case"]
    right = len({finding["case"] for finding in findings if is_planted(finding)})
    return f"{right} of {2 * ROWS // 100}, and {len(findings) - right} more"


def table(program: str) -> str:
    lines = ["| Runs | `show` one case | `show` all | `check` | Found | File |", "|---" * 6 + "|"]
    dice = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        database = Path(folder, "history.db")
        history = [program, "history", "--db", str(database)]
        added = 0
        for size in SIZES:
            files = [Path(folder, f"{number}.json") for number in range(added + 1, size + 1)]
            for file in files:
                file.write_text(json.dumps(made_up_run(int(file.stem), dice)))
            subprocess.run([*history, "add", *files], check=True, capture_output=True)
            added = size
            one, _ = timed([*history, "show", "/layer500/"])
            every, _ = timed([*history, "show"])
            check, findings = timed([*history, "check", "--format=json"])
            lines.append(
                f"| {size} | {one:.2f} s | {every:.2f} s | {check:.2f} s "
                f"| {rightly_found(json.loads(findings)['rows'])} "
                f"| {database.stat().st_size / 1e6:.0f} MB |"
            )
    return "\n".join(lines)
