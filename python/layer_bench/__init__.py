"""Times each layer of a neural network, and says what limits it. See docs/python.md."""

from .commands import compare, describe, plan, run
from .program import CaseWarning, Error, InputError
from .results import Comparison, Run, Table

__all__ = [
    "CaseWarning",
    "Comparison",
    "Error",
    "InputError",
    "Run",
    "Table",
    "compare",
    "describe",
    "plan",
    "run",
]
