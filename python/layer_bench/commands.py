"""The commands. Each takes its options of the command line as keywords."""

import sys
import tempfile
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from .options import FilePath, Kernels, flags_of, kernel_words, several
from .program import BAD_INPUT, PREFIX, CaseWarning, InputError, call, output_of
from .results import Comparison, Run, Table

Keywords = Mapping[str, Any] | None


@contextmanager
def network_flags(model: Any, args: Any, kwargs: Keywords) -> Iterator[tuple[list[str], Path]]:
    """With a folder for files that last as long as the command."""
    with tempfile.TemporaryDirectory(prefix="layer_bench.") as name:
        folder = Path(name)
        if hasattr(model, "named_modules"):
            from .models import write_trace

            (folder / "model").mkdir()
            model = write_trace(model, args, kwargs or {}, folder / "model")
        elif kwargs or not isinstance(args, tuple) or args:
            raise InputError("args and kwargs are for an nn.Module; a file's sizes are options")
        elif model is not None and not all(isinstance(m, str | Path) for m in several(model)):
            raise InputError(
                f"a model is an nn.Module, a file or a name, not {type(model).__name__}"
            )
        yield list(flags_of({"network": model})), folder


def run(
    model: Any = None,
    args: Any = (),
    kwargs: Keywords = None,
    *,
    kernels: Kernels = (),
    **options: Any,
) -> Run:
    """Measures each layer of an nn.Module that takes those arguments, a file or a shipped network.

    A case that fails is an error row, and gives a CaseWarning. If none is measured, Error is raised.
    """
    for key in ("benchmark_out", "benchmark_out_format", "benchmark_format", "resume"):
        if key in options:
            raise InputError(f"{key} is for the command line; the run that you get has save()")
    with network_flags(model, args, kwargs) as (flags, folder):
        file = folder / "run.json"
        flags += flags_of({"kernel": kernel_words(kernels, folder)})
        flags += flags_of({**options, "benchmark_format": "csv", "benchmark_out": file})
        finished = call(*flags, "--benchmark_out_format=json")
        if finished.status not in (0, 1) or not file.exists():
            raise finished.error()
        result = Run(file.read_text("utf-8"), finished.out)
    if not any(row["layer"].get("verified") for row in result.rows) and finished.status != 0:
        raise finished.error()
    errors = [each for each in finished.messages() if each.startswith("error: ")]
    if finished.status != 0 and not errors:
        raise finished.error()
    for line in finished.said.splitlines(keepends=True):
        if not line.startswith(PREFIX + "error: "):
            sys.stderr.write(line)
    for error in errors:
        warnings.warn(error.removeprefix("error: "), CaseWarning, stacklevel=2)
    return result


def table_of(command: str, model: Any, args: Any, kwargs: Keywords, options: Keywords) -> Table:
    with network_flags(model, args, kwargs) as (flags, _):
        return Table(output_of(command, *flags, *flags_of(options or {}), "--format=json"))


def describe(model: Any = None, args: Any = (), kwargs: Keywords = None, **options: Any) -> Table:
    """Each layer's shapes and costs."""
    return table_of("describe", model, args, kwargs, options)


def plan(model: Any = None, args: Any = (), kwargs: Keywords = None, **options: Any) -> Table:
    """Predicted times, engines and memory on the GPUs that `target` names."""
    return table_of("plan", model, args, kwargs, options)


def compare(old: Run | FilePath, new: Run | FilePath | None = None, **options: Any) -> Comparison:
    """Whether any layer got slower. With one run, `across` names the setting to compare."""
    with ExitStack() as files:
        sides = [each for each in (old, new) if each is not None]
        paths = [files.enter_context(s._as_file()) if isinstance(s, Run) else s for s in sides]
        finished = call("compare", *flags_of(options), "--format=json", *paths)
    if finished.status == BAD_INPUT or not finished.out:
        raise finished.error()
    return Comparison(finished.out)
