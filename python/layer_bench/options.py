"""Python's values as the command line's options."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from .pickling import pickled
from .program import InputError

FilePath = str | os.PathLike[str]
Kernel = FilePath | Callable[..., Any]
Kernels = Kernel | Iterable[Kernel] | Mapping[str, Kernel]

REPEATED = {"network", "counter_plugin", "kernel"}  # whose values may hold commas


def is_several(value: Any) -> bool:
    return (
        isinstance(value, Iterable) and not isinstance(value, str | Mapping) and not callable(value)
    )


def several(value: Any) -> list[Any]:
    return list(value) if is_several(value) else [value]


def text_of(value: Any) -> str:
    if is_several(value):
        return ",".join(map(text_of, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def flags_of(options: Mapping[str, Any]) -> Iterator[str]:
    """`dtype=["fp32", "bf16"]` is --dtype=fp32,bf16, and `set={"size": 320}` is --set=size=320."""
    for key, value in options.items():
        flag = "--" + (key if key.startswith("benchmark_") else key.replace("_", "-"))
        if value is None or value is False:
            continue
        if value is True:
            yield flag
        elif key == "layer":
            for each in several(value):
                yield f"{flag}={each if isinstance(each, str) else layer_text(each)}"
        elif isinstance(value, Mapping):
            for name, each in value.items():
                is_shape = key == "input" and is_several(each)
                yield f"{flag}={name}={'x'.join(map(str, each)) if is_shape else text_of(each)}"
        else:
            for each in several(value) if key in REPEATED else [value]:
                yield f"{flag}={text_of(each)}"


def layer_text(layer: Mapping[str, Any]) -> str:
    """JSON is YAML. NumPy's numbers give Python's."""
    return json.dumps(layer, ensure_ascii=False, default=lambda number: number.item())


def kernel_words(kernels: Kernels, folder: Path) -> Iterator[str]:
    """A function goes to the worker in a file."""
    named = kernels.items() if isinstance(kernels, Mapping) else [("", k) for k in several(kernels)]
    usual_names: list[str] = []
    for place, (name, kernel) in enumerate(named):
        if not re.fullmatch(r"[\w.-]*", name):
            raise InputError(
                f"a kernel's name has letters, digits, '_', '-' and '.', unlike {name!r}"
            )
        source = kernel
        if callable(kernel):
            file = folder / f"kernel{place}.pickle"
            try:
                file.write_bytes(pickled(kernel))
            except Exception as error:
                raise InputError(
                    f"the kernel {name or kernel!r} cannot be sent to the worker: {error}; put it in "
                    "a file, and give 'FILE.py:FUNCTION'"
                ) from error
            usual = getattr(kernel, "__name__", type(kernel).__name__).strip("<>")
            usual_names.append(usual)
            count = usual_names.count(usual)
            source = f"{file}:{usual}{count if count > 1 else ''}"
        yield f"{name}={source}" if name else str(source)
