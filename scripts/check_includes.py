#!/usr/bin/env python3
"""Checks that includes point one way, and that each vendor's headers stay in its modules.

Usage: check_includes.py [ROOT]
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A folder may include itself, and those in later rows.
ROWS = (
    ("cli",),
    ("analysis",),
    ("importers",),
    ("benchmarks",),
    ("results", "counters"),
    ("layers",),
    ("support",),
)
ROW_OF = {folder: index for index, row in enumerate(ROWS) for folder in row}
# Modules load at run time, so nothing outside them may include their headers or their vendors'.
HOMES = {
    r"(cuda|cudnn|cublas|cupti|nvtx|nvperf|nvrtc|layers/cuda/|counters/cupti/)": (
        "layers/cuda/",
        "counters/cupti/",
    ),
    r"(oneapi/|dnnl|hwy/|layers/cpu/)": ("layers/cpu/",),
    r"(onnx/|google/protobuf/|importers/onnx/libonnx/)": ("importers/onnx/libonnx/",),
}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)')


def fault_of(source: str, header: str) -> str | None:
    for pattern, homes in HOMES.items():
        if re.match(pattern, header) and not source.startswith(homes):
            return f"only {' and '.join(homes)} may include {header}"
    own, other = (path.partition("/")[0] for path in (source, header))
    if other == "tests" or (other in ROW_OF and other != own and ROW_OF[other] <= ROW_OF[own]):
        return f"{own}/ may not include {header}"
    return None


def faults_under(root: Path) -> Iterator[str]:
    for path in sorted(path for folder in ROW_OF for path in (root / folder).rglob("*")):
        if path.suffix not in {".h", ".c", ".cpp", ".cu", ".cuh"}:
            continue
        source = path.relative_to(root).as_posix()
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
            if (match := INCLUDE.match(line)) and (fault := fault_of(source, match[1])):
                yield f"{source}:{number}: {fault}"


if __name__ == "__main__":
    top = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parent.parent
    sys.exit("\n".join(faults_under(top)) or None)
