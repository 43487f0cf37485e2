"""layers/user_kernel.h and benchmarks/kernels/python_host.h, for ctypes."""

import json
from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_char_p,
    c_int,
    c_int32,
    c_int64,
    c_size_t,
    c_uint8,
    c_uint16,
    c_uint32,
    c_uint64,
    c_void_p,
)
from dataclasses import dataclass
from typing import Any

VERSION = 1
OK, DECLINED, FAILED = range(3)
DLPACK_CPU = 1
DLPACK_TYPES = {0: "int{}", 2: "float{}", 4: "bfloat{}", 10: "float{}_e4m3fn"}


class KernelError(Exception):
    """Its message says all, and needs no traceback."""


class Tensor(Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )

    def sizes(self) -> list[int]:
        return list(self.shape[: self.ndim])

    def steps(self) -> list[int]:
        return list(self.strides[: self.ndim])

    def type_name(self) -> str:
        """As PyTorch and NumPy spell it."""
        return DLPACK_TYPES[self.code].format(self.bits)


class Attribute(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("json", c_char_p),
        ("numbers", c_void_p),
        ("number_count", c_size_t),
    )


@dataclass(frozen=True)
class Layer:
    """What a function's `accepts` is asked about."""

    op: str
    dtype: str
    device: str
    input_shapes: list[list[int]]
    output_shapes: list[list[int]]
    attributes: dict[str, Any]


class Call(Structure):
    _fields_ = (
        ("version", c_uint32),
        ("context", c_void_p),
        ("op", c_char_p),
        ("dtype", c_char_p),
        ("attributes", POINTER(Attribute)),
        ("attribute_count", c_size_t),
        ("inputs", POINTER(Tensor)),
        ("input_count", c_size_t),
        ("outputs", POINTER(Tensor)),
        ("output_count", c_size_t),
        ("threads", c_int32),
        ("stream", c_void_p),
        ("workspace", c_void_p),
        ("workspace_bytes", c_int64),
        ("channels_last", c_int32),
        ("is_transform", c_int32),
        ("state", c_void_p),
        ("message", c_void_p),
    )

    def input_tensors(self) -> list[Tensor]:
        return list(self.inputs[: self.input_count])

    def output_tensors(self) -> list[Tensor]:
        return list(self.outputs[: self.output_count])

    def layer(self) -> Layer:
        attributes = self.attributes[: self.attribute_count]
        return Layer(
            self.op.decode(),
            self.dtype.decode(),
            "cpu" if self.inputs[0].device_type == DLPACK_CPU else "cuda",
            [tensor.sizes() for tensor in self.input_tensors()],
            [tensor.sizes() for tensor in self.output_tensors()],
            {each.name.decode(): json.loads(each.json) for each in attributes},
        )


# Each takes a Call's address, since making a Call would add to the time of every launch.
Step = CFUNCTYPE(c_int, c_void_p)
Open = CFUNCTYPE(c_void_p, c_char_p, c_void_p)
OwnMemory = CFUNCTYPE(c_void_p, c_void_p, c_size_t, POINTER(c_int64))


class UserKernel(Structure):
    _fields_ = (
        ("version", c_uint32),
        ("context", c_void_p),
        ("accept", Step),
        ("set_up", Step),
        ("launch", Step),
        ("tear_down", Step),
    )


class Host(Structure):
    _fields_ = (
        ("open", Open),
        ("deliver", Step),
        ("own_memory", OwnMemory),
        ("launch_nothing", Step),
    )
