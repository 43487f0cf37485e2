"""A function that is set up on one layer's tensors."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from .functions import Function, Launch
from .held_arrays import arrays_held_by
from .interface import Call, KernelError


def is_float(array: Any) -> bool:
    return "float" in str(array.dtype)


def filling_with_nan(allocate: Callable[..., Any]) -> Callable[..., Any]:
    def filled(*arguments: Any, **keywords: Any) -> Any:
        array = allocate(*arguments, **keywords)
        if is_float(array):
            array[...] = float("nan")
        return array

    return filled


class BoundFunction:
    def __init__(self, function: Function, call: Call) -> None:
        self.arrays = function.arrays
        self.arrays.set_up(call)
        self.layer = call.layer()
        self.inputs = [self.arrays.view_of(tensor) for tensor in call.input_tensors()]
        self.outputs = [self.arrays.view_of(tensor) for tensor in call.output_tensors()]
        self.call = function.launch_for(self.layer, self.inputs, self.outputs)
        self.run: Launch = self.run_first
        self.run_nothing = function.empty_launch_for(self.layer, self.inputs, self.outputs)
        self.is_on_gpu = self.layer.device != "cpu"
        self.returned: Any = None
        self.held: list[Any] = []
        self.evicted: list[tuple[int, int]] = []

    def run_first(self) -> Any:
        """What the function allocates starts as NaN too, so that an unwritten element shows."""
        self.run = self.call
        with ExitStack() as undoing:
            for owner, name in self.arrays.allocators:
                undoing.callback(setattr, owner, name, getattr(owner, name))
                setattr(owner, name, filling_with_nan(getattr(owner, name)))
            return self.call()

    def memory_to_evict(self) -> list[tuple[int, int]]:
        return [
            self.arrays.memory_of(each)
            for each in self.results() + self.held
            if 0 not in each.shape
        ]

    def find_held_arrays(self) -> None:
        """Far larger ones belong to other layers. A GPU's eviction empties the whole cache."""
        if self.is_on_gpu:
            return
        ours = [self.arrays.memory_of(each) for each in self.inputs + self.outputs]
        most_bytes = 4 * max(size for _, size in ours)
        self.held = []
        for array in arrays_held_by(self.call, self.arrays.array_type):
            if self.arrays.is_in_host_memory(array):
                start, size = self.arrays.memory_of(array)
                if size <= most_bytes and (start, size) not in ours:
                    self.held.append(array)

    def launch(self) -> None:
        if self.is_on_gpu:
            self.arrays.use_precision(self.layer.dtype)
        self.returned = None  # so that the next result can take its memory
        self.returned = self.run()

    def launch_nothing(self) -> None:
        self.run_nothing()

    def results(self) -> list[Any]:
        if self.returned is None:
            return []
        returned = self.returned if isinstance(self.returned, tuple | list) else [self.returned]
        return [self.arrays.as_array(each) for each in returned]

    def deliver(self) -> None:
        self.find_held_arrays()
        results = self.results()
        if not results:
            return
        if len(results) != len(self.outputs):
            raise KernelError(
                f"it returned {len(results)} tensors, for {len(self.outputs)} outputs"
            )
        for result, output in zip(results, self.outputs, strict=True):
            self.check_is_finished(result, output)
            if self.arrays.memory_of(result) != self.arrays.memory_of(output):
                output[...] = result

    def check_is_finished(self, result: Any, output: Any) -> None:
        """The copy to the output is not timed, so it must do none of the layer's work."""
        if list(result.shape) != list(output.shape):
            raise KernelError(
                f"it returned the shape {list(result.shape)}, not {list(output.shape)}"
            )
        if result.dtype != output.dtype and is_float(result):
            raise KernelError(f"it returned {result.dtype}, not {output.dtype}")
        start, size = self.arrays.memory_of(result)
        for first, length in map(self.arrays.memory_of, self.inputs):
            if first <= start < first + length:
                raise KernelError(
                    "it returned an input or a view of one, so it has changed inputs or done no work"
                )
        strides = zip(output.shape, *map(self.arrays.strides_of, (result, output)), strict=True)
        is_reordered = any(own != wanted for count, own, wanted in strides if count > 1)
        is_broadcast = result.dtype == output.dtype and size < self.arrays.memory_of(output)[1]
        if is_broadcast or (is_reordered and self.layer.op == "transpose"):
            raise KernelError("it returned a view, whose elements have yet to be put in place")
