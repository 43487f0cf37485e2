"""Fits one family's constants on one GPU, and finds the errors on what the fit did not see."""

import random
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from .model import Array, Batch, Constants, Model, Sample

FOLDS = 3
MOST_FITTED = 1500  # samples; more change no constant by much
HOST_TIME = "host_us"  # what a framework's events add to each time; it is fitted, but not kept

# Where each fit starts. A constant that the samples do not settle stays near that.
MOVING = {"launch_us": 2.5, "memory_share": 0.85, "l2_share": 0.15}
ROWS = {**MOVING, "resident_rows": 16}
DEPTHWISE = {**MOVING, "compute_share": 0.3, "setup_cycles": 300}
TILED = {
    **MOVING,
    "write_cost": 1,
    "compute_share": 0.8,
    "throttling": 0.1,
    "tail_share": 0.5,
    "ramp_steps": 60,
    "setup_cycles": 300,
    "load_cycles": 0.02,
    "wait_cycles": 1.5,
    "split_us": 2.5,
    "pass_share": 0.8,
}
PRODUCT = {**TILED, "bias_us": 1.5}
ATTENTION = {**TILED, "launch_us": 7, "l2_share": 0.5, "setup_cycles": 2000, "score_cycles": 0.03}


def start_of(family: str) -> Constants:
    if family.endswith("attention"):
        return ATTENTION
    if family.endswith("map"):
        return MOVING
    starts = {"norm": ROWS, "softmax": ROWS, "depthwise_conv": DEPTHWISE, "product": PRODUCT}
    return starts.get(family, TILED)


def some_of(samples: list[Sample], most: int) -> list[Sample]:
    """As many of each source, so that a small run counts beside a large table."""
    by_source = defaultdict(list)
    for sample in samples:
        by_source[sample.source].append(sample)
    share = most // len(by_source)
    draw = random.Random(0)
    return [s for own in by_source.values() for s in draw.sample(own, min(share, len(own)))]


def fit_constants(model: Model, samples: list[Sample]) -> Constants:
    """Minimises the relative errors, nearly by their sizes, so that outliers do little."""
    batch = Batch(model, some_of(samples, MOST_FITTED))
    start = {**start_of(samples[0].family), HOST_TIME: 20}
    first = np.log(list(start.values()))
    is_share = np.array([key.endswith("_share") for key in start])

    def residuals(logarithms: Array) -> Array:
        constants = dict(zip(start, np.exp(logarithms), strict=True))
        predicted = batch.predict(constants) + batch.has_host_time * 1e-6 * constants[HOST_TIME]
        return np.concatenate([predicted / batch.seconds - 1, 0.2 * (logarithms - first)])

    bounds = (first - 4, np.where(is_share, 0, first + 4))
    found = least_squares(
        residuals, first, bounds=bounds, loss="soft_l1", f_scale=0.05, max_nfev=40
    )
    constants = {
        key: float(f"{value:.3g}") for key, value in zip(start, np.exp(found.x), strict=True)
    }
    del constants[HOST_TIME]
    return constants


@dataclass
class Errors:
    """Of predictions for samples that the fit did not see."""

    ratios: Array  # measured over predicted
    is_reachable: Array  # a warm kernel can beat the floor, which a prediction never does

    @classmethod
    def of(cls, batch: Batch, constants: Constants) -> "Errors":
        return cls(batch.seconds / batch.predict(constants), batch.seconds >= batch.least)

    @classmethod
    def joined(cls, parts: list["Errors"]) -> "Errors":
        ratios = np.concatenate([part.ratios for part in parts])
        return cls(ratios, np.concatenate([part.is_reachable for part in parts]))

    def resampled(self) -> "Errors":
        """A fixed number of them, so that each GPU counts alike when several are joined."""
        ratios = np.quantile(self.ratios[self.is_reachable], np.linspace(0.005, 0.995, 100))
        return Errors(ratios, np.full(len(ratios), fill_value=True))

    def mean(self) -> float:
        return float(np.mean(abs(1 / self.ratios - 1)))

    def range(self) -> list[float]:
        """It holds nine in ten. Of fewer than 19 samples, that takes more than all of them."""
        ratios = np.append(self.ratios[self.is_reachable], 1)
        low, high = np.quantile(ratios, [0.05, 0.95], method="weibull")
        return [min(1, np.floor(100 * low).item() / 100), max(1, np.ceil(100 * high).item() / 100)]


def held_out_errors(model: Model, samples: list[Sample]) -> Errors:
    kins = sorted({str(sample.kin) for sample in samples})
    random.Random(0).shuffle(kins)
    fold_of = {kin: place % FOLDS for place, kin in enumerate(kins)}
    parts = []
    for fold in range(FOLDS):
        unseen = [sample for sample in samples if fold_of[str(sample.kin)] == fold]
        seen = [sample for sample in samples if fold_of[str(sample.kin)] != fold]
        parts.append(Errors.of(Batch(model, unseen), fit_constants(model, seen)))
    return Errors.joined(parts)
