"""Carries a function to the worker, with any Triton kernels that it calls."""

import inspect
import io
import linecache
import pickle
import sys
from types import CodeType
from typing import Any

import cloudpickle


def jit_again(kind: type, function: Any, lines: list[str], options: dict[str, Any]) -> Any:
    """Triton reads the function's source, which in a notebook is in no file."""
    name = function.__code__.co_filename
    linecache.cache[name] = (sum(map(len, lines)), None, lines, name)
    return kind(function, **options)


def code_in_file(pickled_code: bytes, file: str) -> Any:
    """cloudpickle drops the name of the code's file, which an error's message needs."""
    return pickle.loads(pickled_code).replace(co_filename=file)


class KernelPickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, CodeType):
            return code_in_file, (cloudpickle.dumps(thing), thing.co_filename)
        # A JITFunction holds locks and compiled code, so it is made anew.
        jit_function: Any = getattr(sys.modules.get("triton"), "JITFunction", ())
        if not isinstance(thing, jit_function):
            return super().reducer_override(thing)
        home, name = sys.modules.get(thing.__module__), thing.__name__
        if thing.__module__ != "__main__" and getattr(home, name, None) is thing:
            return getattr, (home, name)
        names = [
            name for name in inspect.signature(type(thing)).parameters if name not in ("fn", "repr")
        ]
        options = {name: getattr(thing, name) for name in names if hasattr(thing, name)}
        lines = linecache.getlines(thing.fn.__code__.co_filename)
        return jit_again, (type(thing), thing.fn, lines, options)


def pickled(function: Any) -> bytes:
    """After the path on which the function's imports are found."""
    stream = io.BytesIO()
    pickle.dump(sys.path, stream)
    KernelPickler(stream).dump(function)
    return stream.getvalue()
