"""Gates a kernel against a baseline. The first `pytest` saves the baseline, and later ones judge."""

from pathlib import Path

import numpy as np
import pytest

import layer_bench as lb

BASELINE = Path("softmax_baseline.json")


def softmax(x: np.ndarray, axis: int) -> np.ndarray:
    powers = np.exp(x - x.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def test_softmax_is_right_and_no_slower() -> None:
    run = lb.run(
        layer={"op": "softmax", "input": [256, 1024]},
        kernels=softmax,
        benchmark_filter="kernel:",
        device="cpu",
        runs=5,  # several processes a side tell a change from noise
    )
    assert not run.errors
    if not BASELINE.exists():
        run.save(BASELINE)
        pytest.skip(f"saved {BASELINE}")
    comparison = lb.compare(BASELINE, run)
    assert comparison.passed, comparison
