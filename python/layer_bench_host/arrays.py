"""The program's tensors as PyTorch's or NumPy's, without a copy."""

import ctypes
import importlib.util
import math
import os
from types import SimpleNamespace
from typing import Any, Protocol

from .interface import DLPACK_CPU, Call, KernelError, Tensor


class Arrays(Protocol):
    array_type: type
    allocators: list[tuple[Any, str]]  # the functions that give memory unfilled, with their owners

    def can_hold(self, tensor: Tensor) -> bool: ...

    def view_of(self, tensor: Tensor) -> Any: ...

    def set_up(self, call: Call) -> None:
        """Gives the library the layer's threads or stream."""

    def use_precision(self, dtype: str) -> None:
        """Comes before each launch on a GPU, since another kernel may have changed it."""

    def as_array(self, result: Any) -> Any: ...

    def is_in_host_memory(self, array: Any) -> bool: ...

    def memory_of(self, array: Any) -> tuple[int, int]:
        """Its address, and the bytes from its first element to its last."""

    def strides_of(self, array: Any) -> list[int]: ...


def bytes_of(tensor: Tensor) -> int:
    return int(math.prod(tensor.sizes()) * tensor.bits // 8)


def host_memory_of(tensor: Tensor) -> Any:
    return (ctypes.c_char * bytes_of(tensor)).from_address(tensor.data)


def elements_spanned(shape: list[int], strides: list[int]) -> int:
    return 1 + sum((size - 1) * max(0, step) for size, step in zip(shape, strides, strict=True))


class NumPyArrays:
    def __init__(self) -> None:
        import numpy

        self.numpy = numpy
        self.array_type: type = numpy.ndarray
        self.allocators = [(numpy, "empty"), (numpy, "empty_like")]

    def can_hold(self, tensor: Tensor) -> bool:
        return tensor.device_type == DLPACK_CPU and hasattr(self.numpy, tensor.type_name())

    def view_of(self, tensor: Tensor) -> Any:
        strides = [step * tensor.bits // 8 for step in tensor.steps()]
        memory = host_memory_of(tensor)
        return self.numpy.ndarray(tensor.sizes(), tensor.type_name(), memory, strides=strides)

    def set_up(self, call: Call) -> None:
        if importlib.util.find_spec("threadpoolctl") is not None:
            from threadpoolctl import threadpool_limits

            threadpool_limits(call.threads, "blas")
        elif call.threads < (os.cpu_count() or 1):
            raise KernelError("NumPy would use every core; install threadpoolctl, which limits it")

    def use_precision(self, dtype: str) -> None:
        pass

    def as_array(self, result: Any) -> Any:
        return self.numpy.asarray(result)

    def is_in_host_memory(self, array: Any) -> bool:
        return bool(array.itemsize > 0)

    def memory_of(self, array: Any) -> tuple[int, int]:
        spanned = elements_spanned(array.shape, self.strides_of(array))
        return array.ctypes.data, spanned * array.itemsize

    def strides_of(self, array: Any) -> list[int]:
        return [step // array.itemsize for step in array.strides]


class TorchArrays:
    def __init__(self) -> None:
        import torch

        self.torch = torch
        self.array_type: type = torch.Tensor
        self.allocators = [(torch, "empty"), (torch, "empty_like"), (torch.Tensor, "new_empty")]
        torch.set_grad_enabled(False)

    def can_hold(self, tensor: Tensor) -> bool:
        return hasattr(self.torch, tensor.type_name())

    def view_of(self, tensor: Tensor) -> Any:
        torch = self.torch
        dtype = getattr(torch, tensor.type_name())
        if tensor.data is None:
            return torch.empty_strided(tensor.sizes(), tensor.steps(), dtype=dtype, device="meta")
        if tensor.device_type == DLPACK_CPU:
            flat = torch.frombuffer(host_memory_of(tensor), dtype=torch.uint8)
        else:
            memory = {"shape": (bytes_of(tensor),), "typestr": "|u1", "data": (tensor.data, False)}
            holder = SimpleNamespace(__cuda_array_interface__={**memory, "version": 2})
            flat = torch.as_tensor(holder, device=f"cuda:{tensor.device_id}")
        return flat.view(dtype).as_strided(tensor.sizes(), tensor.steps())

    def set_up(self, call: Call) -> None:
        first, cuda = call.inputs[0], self.torch.cuda
        if first.device_type == DLPACK_CPU:
            self.torch.set_num_threads(call.threads)
        else:
            cuda.set_device(first.device_id)
            cuda.set_stream(cuda.ExternalStream(call.stream, first.device_id))

    def use_precision(self, dtype: str) -> None:
        backends = self.torch.backends
        backends.cuda.matmul.allow_tf32 = backends.cudnn.allow_tf32 = dtype == "tf32"

    def as_array(self, result: Any) -> Any:
        return self.torch.as_tensor(result)

    def is_in_host_memory(self, array: Any) -> bool:
        is_plain = type(array) in (self.torch.Tensor, self.torch.nn.Parameter)
        return bool(is_plain and array.is_cpu and array.layout == self.torch.strided)

    def memory_of(self, array: Any) -> tuple[int, int]:
        spanned = elements_spanned(array.shape, array.stride())
        return array.data_ptr(), spanned * array.element_size()

    def strides_of(self, array: Any) -> list[int]:
        return list(array.stride())
