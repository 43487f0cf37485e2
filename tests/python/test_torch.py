import linecache
from pathlib import Path

import pytest
import torch
import torchvision

import layer_bench as lb

ROOT = Path(__file__).parents[2]
ONCE = {"device": "cpu", "benchmark_dry_run": True}


@pytest.mark.parametrize("device", ["cpu", "meta"])
def test_rows_have_the_names_of_the_modules(device):
    model = torchvision.models.resnet18().to(device)
    frame = lb.run(model, args=(torch.rand(1, 3, 64, 64, device=device),), **ONCE).to_pandas()
    for kind, op in ((torch.nn.Conv2d, "conv"), (torch.nn.BatchNorm2d, "batchnorm")):
        names = [name for name, module in model.named_modules() if isinstance(module, kind)]
        assert list(frame[frame["op"] == op]["layer_name"]) == names
    assert all(frame["verified"])
    assert model.training
    assert not model.conv1._forward_hooks


def test_a_module_keeps_its_name_wherever_it_is_called_from():
    class Caller(torch.nn.Module):
        def forward(self, x, other):
            return other(x).relu()

    class Model(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.caller = Caller()
            self.blocks = torch.nn.ModuleList([torch.nn.Linear(4, 4), torch.nn.Linear(4, 2)])

        def forward(self, x, *, scale):
            return self.blocks[1](self.caller(x, self.blocks[0]) * scale)

    rows = lb.describe(Model(), torch.rand(3, 4), {"scale": 2}).rows
    assert [row["name"] for row in rows] == ["blocks.0", "caller", "mul0", "blocks.1"]


def test_a_lambda_gets_tensors_and_the_runs_threads():
    def counting(x, axis):
        assert torch.get_num_threads() == 1
        return torch.softmax(x, axis)

    kernels = {"mine": lambda x, **attributes: torch.softmax(x, -1), "counting": counting}
    layer = {"op": "softmax", "input": [64, 1024]}
    run = lb.run(layer=layer, kernels=kernels, threads=1, dtype=["fp32", "bf16"], **ONCE)
    assert not run.errors
    assert sum("kernel" in row["layer"] and row["layer"]["verified"] for row in run.rows) == 4


def test_modules_and_builtins_are_kernels_too():
    run = lb.run(layer={"op": "relu", "input": [8]}, kernels=[torch.nn.ReLU(), torch.relu], **ONCE)
    assert [row["layer"].get("kernel") for row in run.rows] == [None, "ReLU", "relu"]
    assert not run.errors


def test_a_notebooks_triton_kernel_reaches_the_worker_with_its_source():
    cell = """import torch, triton, triton.language as tl
@triton.jit
def positive(x):
    return tl.maximum(x, 0)
@triton.autotune([triton.Config({"block": 64})], key=[])
@triton.jit
def kernel(x, y, block: tl.constexpr):
    tl.store(y, positive(tl.load(x)))
def relu(x):
    assert "tl.store(y" in kernel.fn.src and kernel.fn.cache_key
    return torch.relu(x)
"""
    linecache.cache["<cell>"] = (len(cell), None, cell.splitlines(keepends=True), "<cell>")
    notebook = {"__name__": "__main__"}
    exec(compile(cell, "<cell>", "exec"), notebook)  # noqa: S102
    assert not lb.run(layer={"op": "relu", "input": [8]}, kernels=notebook["relu"], **ONCE).errors


@pytest.mark.parametrize("layout", ["nchw", "nhwc"])
def test_pytorchs_ops_are_right_on_every_sample_that_they_accept(layout):
    samples = ROOT / "scripts/gpu_checks/sample_layers.yaml"
    run = lb.run(samples, kernels="torch", layout=layout, benchmark_filter="kernel:", **ONCE)
    assert not run.errors
    assert len({row["layer"]["op"] for row in run.rows}) > 50


def test_pytorch_has_each_large_case_that_gpu_check_compares():
    file = ROOT / "scripts/gpu_checks/own_kernels.yaml"
    run = lb.run(file, kernels="torch", benchmark_filter="kernel:", **ONCE)
    assert not run.errors
    assert {row["layer"]["name"] for row in run.rows} == {r["name"] for r in lb.describe(file).rows}
