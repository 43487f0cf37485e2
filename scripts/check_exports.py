#!/usr/bin/env python3
"""Holds the files that scripts/export_models.py wrote against PyTorch's own count of MACs.

Prints a row for each file, and fails if any is miscounted, refused, or covered by under 99%.
"""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path

LEAST_COVERAGE = 0.99


def check(program: str, file: Path, wanted_macs: int) -> bool:
    command = [program, "describe", str(file), "--format", "json"]
    described = subprocess.run(command, capture_output=True, text=True, check=False)
    if described.returncode != 0:
        print(f"{file.name:32} refused: {described.stderr.strip()}")
        return False
    network = json.loads(described.stdout)
    macs, coverage = network["totals"]["macs"], network["totals"]["coverage"] or 0
    folded = sum(map(int, re.findall(r"(\d+) MACs are in products of constants", described.stderr)))
    lacking = [row["attributes"]["type"] for row in network["rows"] if row["op"] == "unsupported"]
    print(
        f"{file.name:32} {macs:>14,} MACs and {folded:,} on constants, "
        f"{macs + folded - wanted_macs:+,} against PyTorch; "
        f"coverage {coverage:.4f}; {len(lacking)} unsupported {' '.join(sorted(set(lacking)))}"
    )
    return bool(macs + folded == wanted_macs and coverage >= LEAST_COVERAGE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--program", default=str(Path(__file__).parent.parent / "layer_bench"))
    options = parser.parse_args()
    results = [
        check(options.program, file, json.loads(count.read_text()))
        for count in sorted(options.folder.glob("*.macs"))
        for file in sorted(options.folder.glob(f"{count.stem}.*"))
        if file.suffix in {".gz", ".onnx"}
    ]
    print(f"{sum(results)} of {len(results)} files are right.")
    sys.exit(0 if results and all(results) else 1)


if __name__ == "__main__":
    main()
