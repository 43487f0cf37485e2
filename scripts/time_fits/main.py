"""Fits the constants of plan's predictions, and writes them into the device files."""

import argparse
import json
import math
import os
import random
import re
import statistics
import textwrap
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from .checks import check_predictions
from .fit import Errors, fit_constants, held_out_errors
from .model import DEVICES, Batch, Card, Constants, Model, Sample
from .runs import read_run
from .tables import read_tables

FEWEST_SHAPES = 10
THIN_EVIDENCE = 200  # samples
# The sources that timed the kernels which layer_bench runs.
OUR_LIBRARIES = {"bfloat16", "pytorch", "cudnn7", "cudnn9", "addmm", "runs"}
MOST_SAMPLES = 6000  # of one source on one card


@dataclass
class Fit:
    file: Path
    family: str
    samples: list[Sample]
    constants: Constants
    errors: Errors
    errors_if_borrowed: Errors | None = None

    def capability(self) -> int:
        return int(Card(self.file).description()["compute_capability"])


def thinned(samples: list[Sample]) -> list[Sample]:
    groups = defaultdict(list)
    for sample in samples:
        groups[sample.card, sample.source, sample.layers[0]["op"]].append(sample)
    draw = random.Random(0)
    return [s for own in groups.values() for s in draw.sample(own, min(MOST_SAMPLES, len(own)))]


def fit_all(model: Model, samples: list[Sample]) -> list[Fit]:
    groups = defaultdict(list)
    for sample in model.add(samples):
        groups[sample.family, sample.card.file].append(sample)
    wanted = [
        (file, family, own)
        for (family, file), own in sorted(groups.items())
        if len({str(sample.kin) for sample in own}) >= FEWEST_SHAPES
    ]

    def fit(file: Path, family: str, own: list[Sample]) -> Fit:
        return Fit(file, family, own, fit_constants(model, own), held_out_errors(model, own))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(lambda job: fit(*job), wanted))


def try_borrowing(model: Model, fit: Fit, fits: list[Fit]) -> None:
    """As plan does for a GPU with no constants: see counters/prediction/predictor.h."""
    own = fit.capability()
    by_distance = defaultdict(list)
    for other in fits:
        if other.family == fit.family and other is not fit:
            theirs = other.capability()
            distance = (theirs != own, theirs // 10 != own // 10, (theirs < 80) != (own < 80))
            by_distance[distance].append(other.constants)
    if by_distance:
        lenders = by_distance[min(by_distance)]
        mean = {key: statistics.geometric_mean(each[key] for each in lenders) for key in lenders[0]}
        fit.errors_if_borrowed = Errors.of(Batch(model, fit.samples), mean)


def widest(*ranges: list[float]) -> list[float]:
    return [min(low for low, _ in ranges), max(high for _, high in ranges)]


def borrowed_range(fit: Fit, fits: list[Fit]) -> list[float]:
    """With no second GPU to tell, it is that of the shipped files, or twice the GPU's own."""
    errors = [f.errors_if_borrowed for f in fits if f.family == fit.family and f.errors_if_borrowed]
    if errors:
        return widest(fit.errors.range(), Errors.joined([e.resampled() for e in errors]).range())
    entries = (
        timing_in(file).get(fit.family) for file in DEVICES.glob("*.yaml") if file != fit.file
    )
    doubled = [round(factor**2, 2) for factor in fit.errors.range()]
    return widest(doubled, *(entry["borrowed_range"] for entry in entries if entry))


def entry_of(fit: Fit, fits: list[Fit]) -> dict[str, Any]:
    """Few samples, or kernels that we do not run, put a range halfway to a borrowed one."""
    own, wide = fit.errors.range(), borrowed_range(fit, fits)
    sources = {sample.source for sample in fit.samples}
    if len(fit.samples) < THIN_EVIDENCE or not sources <= OUR_LIBRARIES:
        own = [round(math.sqrt(near * far), 2) for near, far in zip(own, wide, strict=True)]
    return {"rows": len(fit.samples), "range": own, "borrowed_range": wide, **fit.constants}


def timing_in(file: Path) -> dict[str, Any]:
    return dict(yaml.safe_load(file.read_text()).get("timing") or {})


def write_timing(file: Path, entries: dict[str, Any]) -> None:
    """Keeps the rest of the file as it was typed, and the families that were not fitted."""
    lines = ["timing:  # written by scripts/fit_times"]
    for family, entry in sorted({**timing_in(file), **entries}.items()):
        fields = ", ".join(
            f"{key}: {json.dumps(value)}".replace(" ", "~") for key, value in entry.items()
        )
        wrapped = textwrap.wrap(f"  {family}: {{{fields}}}", 100, subsequent_indent="    ")
        lines += [line.replace("~", " ") for line in wrapped]
    rest = re.sub(r"^timing:.*(\n(?:[ \t].*)?)*", "", file.read_text(), flags=re.MULTILINE)
    written = file.with_suffix(".partial")
    written.write_text(rest.rstrip("\n") + "\n" + "\n".join(lines) + "\n")
    written.replace(file)


def print_errors(fits: list[Fit]) -> None:
    print("| Family | GPU | Samples | Unseen shapes | Unseen GPU | The floor | Under the floor |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for fit in fits:
        borrowed = f"{fit.errors_if_borrowed.mean():.1%}" if fit.errors_if_borrowed else ""
        floor = np.mean([abs(sample.floor / sample.seconds - 1) for sample in fit.samples])
        print(
            f"| {fit.family} | {fit.file.stem} | {len(fit.samples)} | {fit.errors.mean():.1%} "
            f"| {borrowed} | {floor:.0%} | {1 - fit.errors.is_reachable.mean():.0%} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/fit_times", description=__doc__)
    parser.add_argument("runs", nargs="*", type=Path, help="run files that a GPU measured")
    parser.add_argument(
        "--device", type=Path, help="the file of the runs' GPU, if it is not shipped"
    )
    parser.add_argument("--tables", type=Path, help="the folder of the published tables")
    parser.add_argument(
        "--dry-run", action="store_true", help="print the errors, and write nothing"
    )
    parser.add_argument(
        "--check", action="store_true", help="only set plan beside tables that no fit sees"
    )
    options = parser.parse_args()
    if not options.tables and (options.check or not options.runs):
        parser.error("give run files or --tables; --check needs --tables")
    try:
        if options.check:
            check_predictions(options.tables)
            return
        samples = thinned(read_tables(options.tables)) if options.tables else []
        for file in options.runs:
            samples += read_run(file, options.device)
    except (OSError, yaml.YAMLError) as error:
        raise SystemExit(str(error)) from error

    model = Model()
    fits = fit_all(model, samples)
    if not fits:
        raise SystemExit(f"no family of kernels has {FEWEST_SHAPES} measured shapes")
    for fit in fits:
        try_borrowing(model, fit, fits)
    print_errors(fits)
    entries: dict[Path, dict[str, Any]] = defaultdict(dict)
    for fit in fits:
        rows = timing_in(fit.file).get(fit.family, {}).get("rows", 0)
        if options.tables or options.device or rows <= len(fit.samples):
            entries[fit.file][fit.family] = entry_of(fit, fits)
        else:
            print(
                f"Kept {fit.family} of {fit.file.stem}, from {rows} times; --tables adds to them."
            )
    for file in [] if options.dry_run else entries:
        write_timing(file, entries[file])
        print(f"Wrote {file}.")


if __name__ == "__main__":
    main()
