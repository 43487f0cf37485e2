import gzip
import html
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import layer_bench as lb
from layer_bench.options import flags_of

RELU = {"op": "relu", "input": [4, 64]}
QUICK = {"device": "cpu", "benchmark_min_time": "5x"}


@pytest.fixture(scope="module")
def run():
    layers = [{**RELU, "name": "0"}, {"op": "exp", "name": "NA", "input": ["$n"]}]
    return lb.run(layer=layers, set={"n": [8, 16]}, cache="warm", **QUICK)


def test_keywords_become_options():
    options = {
        "dtype": ["fp32", "bf16"],
        "batch": range(1, 3),
        "fuse": [False, True],
        "no_share": True,
        "threads": None,
        "input": {"image": (1, 3, 8, 8)},
        "network": [Path("a,b.onnx"), "vgg19"],
        "benchmark_filter": "-conv",
    }
    assert list(flags_of(options)) == [
        *("--dtype=fp32,bf16", "--batch=1,2", "--fuse=false,true", "--no-share"),
        *("--input=image=1x3x8x8", "--network=a,b.onnx", "--network=vgg19"),
        "--benchmark_filter=-conv",
    ]


def test_a_frame_has_a_row_for_each_case_and_keeps_names_as_text(run):
    frame = run.to_pandas()
    assert list(frame["layer_name"]) == ["0", "NA", "0", "NA"]
    assert list(frame["n"]) == [8, 8, 16, 16]
    assert list(frame["real_time"]) == pytest.approx([row["real_time"] for row in run.rows])


def test_a_run_is_saved_as_its_name_says_and_replaces_only_a_run(run, tmp_path):
    for name in ("run.json", "run.json", "run.csv", "run.json.gz"):
        run.save(tmp_path / name)
    assert json.loads((tmp_path / "run.json").read_text())["benchmarks"] == run.rows
    assert gzip.decompress((tmp_path / "run.json.gz").read_bytes()).startswith(b"{")
    assert (tmp_path / "run.csv").read_text().startswith("name,iterations")
    notes = tmp_path / "notes.txt"
    notes.write_text("precious")
    for write in (run.save, run.html):
        with pytest.raises(lb.InputError, match="--force"):
            write(notes)
    assert notes.read_text() == "precious"


def test_a_notebook_shows_the_page(run):
    assert html.escape("<!doctype html>") in run._repr_html_().lower()
    assert "layer/fp32/auto" in repr(run)


def test_describe_and_plan_give_tables():
    described = lb.describe("vgg19")
    assert described.totals["params"] == described.to_pandas()["params"].sum() == 143_667_240
    planned = lb.plan(layer=RELU, target="h100").to_pandas()
    assert planned["predicted_time"][0] > planned["floor_time"][0]


def test_a_comparison_passes_only_if_its_gate_does(tmp_path):
    def saved(name, seconds):
        rows = [
            {"name": "a", "run_type": "iteration", "real_time": seconds * f, "time_unit": "s"}
            for f in (1, 1.001, 0.999)
        ]
        folder = tmp_path / name
        folder.mkdir()
        for process in range(5):
            context = {"date": f"2026-01-0{process + 1}T00:00:00+00:00"}
            (folder / f"{process}.json").write_text(
                json.dumps({"context": context, "benchmarks": rows})
            )
        return folder

    old = saved("old", 1)
    assert lb.compare(old, saved("same", 1.001)).passed
    slower = lb.compare(old, saved("slower", 2))
    assert not slower.passed
    assert "a: regressed" in repr(slower)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "vgg91"}, "vgg19"),
        ({"layer": RELU, "dtpye": "fp32"}, "did you mean '--dtype'"),
        ({"layer": {"op": "relu", "input": [0]}}, "--layer"),
        ({"model": "vgg19", "args": (1,)}, "for an nn.Module"),
        ({"model": 3}, "not int"),
    ],
)
def test_bad_input_raises_the_command_lines_message(options, message):
    with pytest.raises(lb.InputError, match=message):
        lb.run(**options)


def test_a_run_that_measures_nothing_raises():
    with pytest.raises(lb.Error, match="nothing could be measured"):
        lb.run(layer={"op": "unsupported", "type": "x", "input": [1], "output": [1]}, **QUICK)


def test_a_long_run_shows_progress_and_ctrl_c_ends_its_processes(tmp_path):
    script = f"""
import os, signal, sys, time, layer_bench as lb
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.modules["ipykernel"] = sys
def hang(x):
    open({str(tmp_path / "pid.part")!r}, "w").write(str(os.getpid()))
    os.rename({str(tmp_path / "pid.part")!r}, {str(tmp_path / "pid")!r})
    time.sleep(600)
try:
    lb.run(layer={RELU}, kernels=hang, device="cpu")
except KeyboardInterrupt:
    print("interrupted")
"""
    with subprocess.Popen(
        [sys.executable, "-c", script],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        while not (tmp_path / "pid").exists() and process.poll() is None:
            time.sleep(0.05)
        os.kill(process.pid, signal.SIGINT)
        out, err = process.communicate(timeout=60)
    assert out == "interrupted\n"
    assert "0%  relu/layer" in err
    status = Path("/proc", (tmp_path / "pid").read_text(), "status")
    for _ in range(200):
        try:
            if "zombie" in status.read_text():
                return
        except OSError:
            return
        time.sleep(0.05)
    pytest.fail("the worker still runs")
