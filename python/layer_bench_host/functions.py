"""What a --kernel names: a user's function, or PyTorch's own ops."""

import importlib.util
import inspect
import pickle
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any, Protocol

from .arrays import Arrays, NumPyArrays, TorchArrays
from .interface import KernelError, Layer, Tensor

Launch = Callable[[], Any]


class MisfitError(KernelError, NotImplementedError):
    """It declines a layer, with the reason."""


class Function(Protocol):
    arrays: Arrays
    channels_last: bool | None  # None for whichever layout is offered
    is_transform: bool

    def accepts(self, layer: Layer, tensors: list[Tensor]) -> bool: ...

    def launch_for(self, layer: Layer, inputs: list[Any], outputs: list[Any]) -> Launch: ...

    def empty_launch_for(self, layer: Layer, inputs: list[Any], outputs: list[Any]) -> Launch: ...


def do_nothing(*_tensors: Any, **_attributes: Any) -> None:
    pass


class UserFunction:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.channels_last: bool | None = getattr(function, "channels_last", None)
        self.is_transform = bool(getattr(function, "is_transform", False))
        try:
            self.signature = inspect.signature(getattr(function, "forward", function))
        except ValueError:  # as for torch.relu, which is written in C
            self.signature = inspect.signature(lambda *_tensors: None)
        first = next(iter(self.signature.parameters.values()), None)
        wants_numpy = first is not None and "ndarray" in str(first.annotation).lower()
        has_torch = importlib.util.find_spec("torch") is not None
        if not has_torch and importlib.util.find_spec("numpy") is None:
            raise KernelError(f"{sys.executable} has neither PyTorch nor NumPy for its tensors")
        self.arrays: Arrays = TorchArrays() if has_torch and not wants_numpy else NumPyArrays()

    def keywords_for(self, layer: Layer, outputs: list[Any]) -> dict[str, Any]:
        """Those that the function names, and for **attributes all the op's own."""
        parameters = self.signature.parameters
        takes_all = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
        further = {"op": layer.op, "out": outputs[0] if len(outputs) == 1 else tuple(outputs)}
        keywords = {
            name: value
            for name, value in {**layer.attributes, **further}.items()
            if name in parameters or (takes_all and name not in further)
        }
        # In `def dense(x, weight, bias)`, `bias` is a tensor or None, and not the flag of that name.
        if "bias" in parameters and parameters["bias"].kind < inspect.Parameter.KEYWORD_ONLY:
            has_tensor = list(parameters).index("bias") < len(layer.input_shapes)
            if "bias" in keywords and not has_tensor:
                keywords["bias"] = None
            else:
                keywords.pop("bias", None)
        return keywords

    def accepts(self, layer: Layer, tensors: list[Tensor]) -> bool:
        if not getattr(self.function, "accepts", lambda _layer: True)(layer):
            return False
        try:
            self.signature.bind(*tensors, **self.keywords_for(layer, [None]))
        except TypeError as error:
            attributes = ", ".join(layer.attributes) or "none"
            raise MisfitError(
                f"its parameters do not fit {layer.op} ({error}), which has the inputs "
                f"{layer.input_shapes} and the attributes {attributes}"
            ) from error
        return True

    def launch_for(self, layer: Layer, inputs: list[Any], outputs: list[Any]) -> Launch:
        return partial(self.function, *inputs, **self.keywords_for(layer, outputs))

    def empty_launch_for(self, layer: Layer, inputs: list[Any], outputs: list[Any]) -> Launch:
        return partial(do_nothing, *inputs, **self.keywords_for(layer, outputs))


@cache
def module_in(file: Path) -> ModuleType:
    """It can import its neighbours, as a script can."""
    name = f"_{file.stem}_kernels" if file.stem in sys.modules else file.stem
    spec = importlib.util.spec_from_file_location(name, file)
    if spec is None or spec.loader is None:
        raise KernelError("Python cannot import it")
    sys.path.append(str(file.parent))
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def load(source: str) -> Function:
    place, _, name = source.rpartition(":")
    if place == "torch":
        if importlib.util.find_spec("torch") is None:
            raise KernelError(f"{sys.executable} has no PyTorch; LAYER_BENCH_PYTHON names another")
        from .torch_ops import TorchOps

        return TorchOps()
    file = Path(place)
    if file.suffix == ".pickle":  # from the package: its sys.path, and then the function
        with file.open("rb") as stream:
            sys.path[1:] = pickle.load(stream)
            return UserFunction(pickle.load(stream))
    function = getattr(module_in(file), name, None)
    if not callable(function):
        raise KernelError(f"it has no function '{name}'")
    return UserFunction(function)
