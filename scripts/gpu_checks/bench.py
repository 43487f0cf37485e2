"""Runs programs against a deadline, and keeps what they print."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
LAUNCHER = str(ROOT / "layer_bench")

Row = dict[str, Any]
Verdict = Literal["ok", "missed", "FAILED", "skipped", "noted"]


@dataclass
class Result:
    """A line of the table. A goal can be missed; what must hold has FAILED."""

    check: str
    verdict: Verdict
    found: str
    goal: str = ""


class CheckError(Exception):
    """The check could not be finished."""


class MissingToolError(CheckError):
    """The check needs something that this machine does not have."""


class OutOfTimeError(CheckError):
    """The deadline came first."""


def find_tool(name: str) -> str:
    folders = [os.environ.get("CUDA_HOME", ""), "/usr/local/cuda"]
    path = os.pathsep.join([os.environ["PATH"], *(f"{folder}/bin" for folder in folders if folder)])
    found = shutil.which(name, path=path)
    if found is None:
        raise MissingToolError(f"{name} is not installed")
    return found


def own_file(folder: str, name: str) -> str:
    """In a bundle, or else in a checkout's build."""
    for file in (ROOT / folder / name, ROOT / ".build/release" / folder / name):
        if file.exists():
            return str(file)
    raise MissingToolError(f"{name} is not built; scripts/test builds it")


def is_measured(row: Row) -> bool:
    return bool(row["layer"]["verified"])


def is_counted(row: Row) -> bool:
    return "executed_flops" in row


def distinct(rows: list[Row]) -> list[Row]:
    return [row for row in rows if is_measured(row) and "shared_with" not in row["layer"]]


@dataclass
class Bench:
    folder: Path
    deadline: float
    sources: str = ""  # the digest of those that the check covers

    def run(
        self, name: str, command: list[str], env: dict[str, str] | None = None
    ) -> subprocess.CompletedProcess[str]:
        """Leaves NAME.log. At the deadline the command dies with all that it started."""
        out, log = self.folder / f"{name}.out", self.folder / f"{name}.log"
        if time.monotonic() >= self.deadline:
            raise OutOfTimeError(f"{name} could not start")
        with out.open("w") as stdout, log.open("w") as stderr:
            print(shlex.join(command), file=stderr, flush=True)
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                env=os.environ | (env or {}),
                start_new_session=True,
            )
            try:
                status = process.wait(min(self.deadline - time.monotonic(), 1e6))
            except subprocess.TimeoutExpired:
                raise OutOfTimeError(f"see {log.name}") from None
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
                    process.wait()
        return subprocess.CompletedProcess(
            command, status, out.read_text(errors="replace"), log.read_text(errors="replace")
        )

    def output_of(self, name: str, command: list[str], env: dict[str, str] | None = None) -> str:
        finished = self.run(name, command, env)
        if finished.returncode != 0:
            raise failure_of(name, finished)
        return finished.stdout

    def rows(self, name: str, options: list[str], env: dict[str, str] | None = None) -> list[Row]:
        """The rows of a run on the GPU, error rows included. Leaves NAME.json."""
        file = self.folder / f"{name}.json"
        file.unlink(missing_ok=True)
        command = [LAUNCHER, *options, "--device=cuda", f"--benchmark_out={file}"]
        finished = self.run(name, command, env)
        if finished.returncode not in (0, 1) or not file.exists():
            raise failure_of(name, finished)
        rows: list[Row] = json.loads(file.read_text())["benchmarks"]
        return rows


def failure_of(name: str, finished: subprocess.CompletedProcess[str]) -> CheckError:
    lines = finished.stderr.splitlines()[1:] or finished.stdout.splitlines() or [""]
    return CheckError(f"{name} ended with status {finished.returncode}: {lines[-1]}")
