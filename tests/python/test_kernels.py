import ctypes
import json
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_info

import layer_bench as lb

EXP = {"op": "exp", "input": [8, 8]}
QUICK = {"device": "cpu", "benchmark_min_time": "5x"}
EXAMPLES = Path(__file__).parents[2] / "docs/examples/kernels"


def error_of(function, layer=EXP):
    with pytest.warns(lb.CaseWarning):
        run = lb.run(layer=layer, kernels={"mine": function}, **QUICK)
    assert run.rows[0]["layer"]["verified"]
    (message,) = run.errors.values()
    return message


def command(*words, **options):
    words = [sys.executable, "-m", "layer_bench", "--device=cpu", *words]
    return subprocess.run(words, capture_output=True, text=True, check=False, **options)


def test_a_function_may_return_its_result_or_fill_out():
    def filling(x: np.ndarray, out):
        np.exp(x, out=out)

    kernels = {"returning": lambda x, **attributes: np.exp(x), "filling": filling}
    frame = lb.run(layer=EXP, kernels=kernels, **QUICK).to_pandas().dropna(subset="kernel")
    assert list(frame["kernel"]) == list(kernels)
    assert all(frame["verified"])
    assert all(frame["speedup_low"] <= frame["speedup"])
    assert all(frame["call_seconds"] > 0)


def test_it_gets_weights_attributes_and_the_layout_that_it_asks_for():
    def dense(x: np.ndarray, weight, bias=None, *, channels):
        assert channels == 5
        return x @ weight.T + (0 if bias is None else bias)

    def split(x: np.ndarray, op, **attributes):
        assert (op, x.strides[1]) == ("split", 4)
        return [part.copy() for part in np.split(x, 2, attributes["axis"])]

    split.channels_last = True
    split.accepts = lambda layer: layer.op == "split"
    layers = [{"op": "dense", "input": [3, 4], "channels": 5, "bias": b} for b in (True, False)]
    layers += [{"op": "split", "input": [1, 4, 3, 3], "parts": 2}, EXP]
    run = lb.run(layer=layers, kernels=[dense, split], **QUICK)
    own = [row["layer"] for row in run.rows if "speedup" in row]
    assert [(layer["op"], layer["kernel"]) for layer in own] == [
        *[("dense", "dense")] * 2,
        ("split", "split"),
    ]


def planted_faults():
    """They are local, so that they travel by value."""
    memory = {}

    def half(x: np.ndarray):
        return np.exp(x.astype("float16")).astype("float32")

    def unwritten(x: np.ndarray, out):
        np.exp(x[1:], out=out[1:])

    def with_a_hole(x: np.ndarray):
        y = np.empty_like(x)
        y[1:] = np.exp(x[1:])
        return y

    def in_place(x: np.ndarray):
        return np.exp(x, out=x)

    def remembering(x: np.ndarray):
        return memory.setdefault(x.shape, np.exp(x))

    def in_the_background(x: np.ndarray, out):
        threading.Timer(0.1, np.exp, (x, out)).start()

    def wide(x: np.ndarray):
        return np.exp(x.astype("float64"))

    def short(x: np.ndarray):
        return np.exp(x[0])

    return [
        (half, "less precision than fp32 allows"),
        (unwritten, "never written"),
        (with_a_hole, "never written"),
        (in_place, "changed inputs"),
        (remembering, "remembered from an earlier launch"),
        (in_the_background, "work left running"),
        (wide, "returned float64, not float32"),
        (short, "the shape [8], not [8, 8]"),
        (lambda x: 1 / 0, "ZeroDivisionError: division by zero (" + __file__),
        (lambda x: sys.exit(), "SystemExit"),
        (lambda x: ctypes.string_at(0), "signal 11"),
    ]


@pytest.mark.parametrize(("function", "cause"), planted_faults())
def test_a_false_win_or_a_crash_is_an_error_row(function, cause):
    assert cause in error_of(function)


def test_no_tensor_lands_on_an_attributes_parameter():
    def without(x: np.ndarray, weight, channels):
        return x @ weight.T

    def either(x: np.ndarray, weight, bias, channels):
        return x @ weight.T + (0 if bias is None else bias)

    layers = [{"op": "dense", "input": [3, 4], "channels": 5, "bias": b} for b in (True, False)]
    run = lb.run(layer=layers, kernels=[without, either], device="cpu", benchmark_dry_run=True)
    assert [row["layer"]["kernel"] for row in run.rows[2:]] == ["without", "either", "either"]
    assert not run.errors


def test_numpy_keeps_to_the_runs_threads():
    def counting(x: np.ndarray):
        counts = {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}
        assert counts == {1}
        return np.exp(x)

    assert not lb.run(
        layer=EXP, kernels=counting, threads=1, device="cpu", benchmark_dry_run=True
    ).errors


def test_arrays_that_a_function_keeps_are_found_for_eviction(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "python")
    from layer_bench_host.held_arrays import arrays_held_by

    packed = {"weights": [np.ones(3)]}

    def dense(x, shift=np.ones(5)):  # noqa: B008
        return x @ packed["weights"][0] + shift

    assert sorted(len(each) for each in arrays_held_by(dense, np.ndarray)) == [3, 5]


def test_a_view_is_no_transpose():
    def of_a_copy(x: np.ndarray):
        return x.copy().T

    layer = {"op": "transpose", "input": [4, 6], "axes": [1, 0]}
    assert "done no work" in error_of(lambda x: x.T, layer)
    assert "put in place" in error_of(of_a_copy, layer)


def test_a_function_that_cannot_travel_says_so():
    lock = threading.Lock()
    with pytest.raises(lb.InputError, match="cannot be sent to the worker"):
        lb.run(layer=EXP, kernels=lambda x: lock, **QUICK)


def test_a_file_imports_its_neighbours_and_may_print(tmp_path):
    (tmp_path / "neighbour.py").write_text("from numpy import exp")
    (tmp_path / "json.py").write_text(
        "import neighbour\nprint('loaded')\ndef mine(x: 'ndarray'): return neighbour.exp(x)"
    )
    words = [f"--layer={json.dumps(EXP)}", f"--kernel={tmp_path}/json.py:mine"]
    finished = command(*words, "--benchmark_format=json", "--benchmark_dry_run")
    assert json.loads(finished.stdout)["benchmarks"][1]["layer"]["verified"], finished.stderr
    assert "loaded" in finished.stderr
    assert "kernel:mine" in command(*words, "--benchmark_list_tests").stdout


@pytest.mark.parametrize(
    ("text", "variables", "cause"),
    [
        ("def other(x): pass", {}, "it has no function 'mine'"),
        ("\nimport absent", {}, "No module named 'absent' ("),
        ("def mine(x) pass", {}, "SyntaxError"),
        ("def mine(x, y, z): pass", {}, "do not fit exp (missing a required argument: 'y')"),
        ("", {"LAYER_BENCH_PYTHON": "/absent/python"}, "cannot start /absent/python"),
    ],
)
def test_a_file_that_cannot_load_is_bad_input(tmp_path, monkeypatch, text, variables, cause):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    (tmp_path / "k.py").write_text(text)
    finished = command(f"--layer={json.dumps(EXP)}", f"--kernel={tmp_path}/k.py:mine")
    assert finished.returncode == 2
    assert cause in finished.stderr


def test_the_example_saves_a_baseline_and_then_fails_a_slower_kernel(tmp_path):
    text = (EXAMPLES / "test_softmax_speed.py").read_text()

    def summary_of(source):
        (tmp_path / "test_example.py").write_text(source)
        words = [sys.executable, "-B", "-m", "pytest", "-q"]
        return subprocess.run(
            words, cwd=tmp_path, capture_output=True, text=True, check=False
        ).stdout

    assert "1 skipped" in summary_of(text)
    slower = text.replace("    powers =", "    __import__('time').sleep(0.02)\n    powers =")
    assert "kernel:softmax: regressed" in summary_of(slower)
