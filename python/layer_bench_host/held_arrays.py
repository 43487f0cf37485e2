"""Finds the arrays that a function keeps between launches, such as weights that it has repacked."""

import gc
from collections.abc import Iterator
from types import FunctionType, ModuleType
from typing import Any

MOST_OBJECTS = 20_000


def parts_of(holder: Any) -> list[Any]:
    """Of a function's globals, only those that its code names."""
    if not isinstance(holder, FunctionType):
        return gc.get_referents(holder)
    named = [holder.__globals__.get(name) for name in holder.__code__.co_names]
    return [*named, holder.__closure__, holder.__defaults__, holder.__kwdefaults__, holder.__dict__]


def arrays_held_by(function: Any, array_type: type) -> Iterator[Any]:
    """The nearest come first."""
    found = [function]
    seen = {id(function)}
    for holder in found:
        if isinstance(holder, array_type):
            yield holder
        elif not isinstance(holder, ModuleType | type) and len(found) < MOST_OBJECTS:
            for part in parts_of(holder):
                if id(part) not in seen:
                    seen.add(id(part))
                    found.append(part)
