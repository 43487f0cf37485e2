"""Checks of --kernel: the manual's CUDA and Triton examples, and PyTorch's own ops."""

import importlib.util
from collections.abc import Iterator

from .bench import ROOT, Bench, Result, own_file
from .comparisons import THIS_PYTHON

RELUS = [f"--layer={{op: relu, input: [{batch}, 64, 56, 56]}}" for batch in (1, 64)]
OTHERS = [
    "--layer={op: conv, input: [8, 64, 56, 56], channels: 64, kernel: 3, pad: 1}",
    "--layer={op: dense, input: [1024, 1024], channels: 1024}",
    "--layer={op: softmax, input: [1024, 1024]}",
]


def verdict_on_kernel(bench: Bench, name: str, options: list[str]) -> Result:
    rows = bench.rows(f"kernel_{name}", [*options, "--benchmark_filter=kernel:"], THIS_PYTHON)
    check = f"a user's kernel: {name}"
    if faults := [row for row in rows if "speedup" not in row]:
        cause = faults[0].get("error_message") or faults[0].get("skip_message") or "no speedup"
        return Result(check, "FAILED", f"{faults[0]['layer']['case']}: {cause}")
    if any("includes the host's" in each for row in rows for each in row["layer"]["warnings"]):
        return Result(check, "FAILED", "a time includes the host's")
    return Result(check, "ok", "speedups " + ", ".join(f"{row['speedup']:.2f}" for row in rows))


def examples(bench: Bench) -> Iterator[Result]:
    yield verdict_on_kernel(bench, "CUDA", [*RELUS, "--kernel", own_file("lib", "librelu.so")])
    docs = ROOT / "docs" if (ROOT / "docs").exists() else ROOT / "share/doc/layer_bench/docs"
    in_python = {
        "triton": [*RELUS, f"--kernel={docs}/examples/kernels/triton_relu.py:triton_relu"],
        "torch": [*RELUS, *OTHERS, "--kernel=torch", "--dtype=fp32,fp16"],
    }
    for module, options in in_python.items():
        if importlib.util.find_spec(module) is None:
            yield Result(f"a user's kernel: {module}", "skipped", f"{module} is not installed")
        else:
            yield verdict_on_kernel(bench, module, options)
