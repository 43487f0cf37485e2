#!/usr/bin/env python3
"""Compiles the CUDA kernels for one GPU, and tells their registers, spills and widest accesses.

Needs a finished build with the CUDA backend, and no GPU.
"""

import argparse
import re
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from compile_commands import commands_of

BUILD = Path(__file__).resolve().parent.parent / ".build/release"
ACCESS = re.compile(r"\b(ld|st)\.global(?:\.nc)?(?:\.v(\d))?\.[bfsu](\d+)")
RESOURCES = re.compile(
    r"Function properties for (\S+)\s+(\d+) bytes stack frame, (\d+) bytes spill stores.*\n"
    r".*Used (\d+) registers"
)


@dataclass(frozen=True)
class Instance:
    """Of a kernel's template."""

    name: str
    registers: int
    stack_bytes: int
    spilled_bytes: int
    widest: dict[str, int]  # bytes of one "ld" or "st" in global memory


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, check=True, capture_output=True, text=True, cwd=BUILD)


def widest_accesses(body: str) -> dict[str, int]:
    widest = {"ld": 0, "st": 0}
    for kind, lanes, bits in ACCESS.findall(body):
        widest[kind] = max(widest[kind], int(lanes or 1) * int(bits) // 8)
    return widest


def instances_in(source: Path, command: list[str], target: str) -> list[Instance]:
    nvcc, *flags = [word for word in command if "--generate-code" not in word]
    with tempfile.NamedTemporaryFile(suffix=".ptx") as ptx:
        run(nvcc, *flags, source, "-ptx", target, "-o", ptx.name)
        report = run(nvcc, "-cubin", target, "-Xptxas=-v", ptx.name, "-o", "/dev/null").stderr
        entries = Path(ptx.name).read_text().split(".entry ")[1:]
    bodies = dict(entry.split("(", 1) for entry in entries)
    return [
        Instance(name, int(registers), int(stack), int(spilled), widest_accesses(bodies[name]))
        for name, stack, spilled, registers in RESOURCES.findall(report)
        if name in bodies
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", help="such as map.cu [all]")
    parser.add_argument("--arch", default="sm_90")
    parser.add_argument("--each", action="store_true", help="a row for each instance")
    given = parser.parse_args()

    kernels: dict[str, list[Instance]] = defaultdict(list)
    for (source, *_), command in commands_of(BUILD).items():  # each .cu is a batch
        if source.suffix != ".cu" or (given.files and source.name not in given.files):
            continue
        for instance in instances_in(source, command, f"-arch={given.arch}"):
            name = run("c++filt", "--no-params", instance.name).stdout.strip()
            name = re.sub(r"(\w+|\(anonymous namespace\))::", "", name)
            kernels[name if given.each else name.partition("<")[0]].append(instance)

    print("| Kernel | Instances | Registers | Stack | Spilled | 16-byte loads | 16-byte stores |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, instances in sorted(kernels.items()):
        cells = [
            len(instances),
            max(each.registers for each in instances),
            max(each.stack_bytes for each in instances),
            max(each.spilled_bytes for each in instances),
            *(sum(each.widest[kind] >= 16 for each in instances) for kind in ("ld", "st")),
        ]
        print(f"| `{name}` | {' | '.join(map(str, cells))} |")


if __name__ == "__main__":
    main()
