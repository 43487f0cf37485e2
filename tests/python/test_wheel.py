import subprocess
import sys
from pathlib import Path

from layer_bench import program

ROOT = Path(__file__).parents[2]


def test_it_is_small_and_needs_nothing_of_the_checkout():
    (wheel,) = Path().glob("layer_bench-*.whl")
    assert wheel.stat().st_size < 60e6
    native = program.PROGRAM.parents[1]
    for file in [program.PROGRAM, *native.glob("lib/*.so")]:
        loaded = subprocess.check_output(["ldd", file], text=True, env=program.environment())
        outside = [line for line in loaded.splitlines() if sys.prefix not in line]
        assert not any(str(ROOT) in line for line in outside)


def test_it_provides_the_command_with_nvidias_wheels_on_its_path():
    command = Path(sys.executable).with_name("layer_bench")
    assert "oneDNN" in subprocess.check_output([command, "--version"], text=True)
    assert "nvidia/cudnn/lib" in program.environment()["LD_LIBRARY_PATH"]
