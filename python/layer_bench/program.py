"""Runs the program in a process of its own, so that no kernel can harm the interpreter."""

import io
import os
import pty
import re
import signal
import subprocess
import sys
import tempfile
import tty
from dataclasses import dataclass
from pathlib import Path

from .progress import ProgressRelay

PROGRAM = Path(__file__).parent / "native" / "bin" / "layer_bench"
PREFIX = "layer_bench: "  # of each of its messages
BAD_INPUT = 2


class Error(RuntimeError):
    """The command failed. The message is the command line's."""


class InputError(Error, ValueError):
    """An option, a file or a kernel's source is at fault."""


class CaseWarning(UserWarning):
    """Some rows of a run are errors."""


@dataclass(frozen=True)
class Finished:
    status: int
    out: str
    said: str  # on stderr, without the progress

    def messages(self) -> list[str]:
        return [each.strip() for each in re.split(f"^{PREFIX}", self.said, flags=re.MULTILINE)[1:]]

    def error(self) -> Error:
        messages = self.messages() or [f"{self.said}the program ended with status {self.status}"]
        if self.status == BAD_INPUT:
            return InputError(messages[-1])
        return Error("\n".join(messages))


def environment() -> dict[str, str]:
    """cuDNN, cuBLAS and CUPTI may exist only in the nvidia-* wheels that PyTorch installs."""
    wheels = [
        str(each) for top in sys.path if top for each in sorted(Path(top).glob("nvidia/*/lib"))
    ]
    folders = filter(None, [os.environ.get("LD_LIBRARY_PATH"), *wheels])
    added = {"LD_LIBRARY_PATH": os.pathsep.join(folders)} if wheels else {}
    return {"LAYER_BENCH_PYTHON": sys.executable, **os.environ, **added}


def call(*words: str | os.PathLike[str]) -> Finished:
    """Its stderr is a terminal, since only there does it show its progress."""
    ours, theirs = pty.openpty()
    tty.setraw(theirs)
    with tempfile.TemporaryFile() as out, io.FileIO(ours) as terminal:
        try:
            process = subprocess.Popen(
                ["layer_bench", *words],
                executable=PROGRAM,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=theirs,
                env={**environment(), "LAYER_BENCH_PYTHON": sys.executable, "TERM": "xterm"},
            )
        finally:
            os.close(theirs)
        try:
            said = ProgressRelay().follow(terminal, process)
            process.wait()
        finally:
            process.kill()  # after Ctrl-C; its workers die with it
            process.wait()
        out.seek(0)
        return Finished(process.returncode, out.read().decode(errors="replace"), said)


def output_of(*words: str | os.PathLike[str]) -> str:
    finished = call(*words)
    if finished.status != 0:
        raise finished.error()
    sys.stderr.write(finished.said)
    return finished.out


def main() -> None:
    """The `layer_bench` command."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the program would too
    os.execve(PROGRAM, ["layer_bench", *sys.argv[1:]], environment())
