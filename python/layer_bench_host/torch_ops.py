"""--kernel torch: each op as PyTorch's eager mode runs it, into a result that each call allocates.

Each function here takes a layer's tensors and all its attributes, and gives the launch, or None if
PyTorch has no such form. So a layer with an attribute that is not named here is declined.
"""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch.nn import functional

from .arrays import Arrays, TorchArrays
from .functions import Launch, do_nothing
from .interface import Layer, Tensor

Planner = Callable[..., Launch | None]
Sizes = list[Any]

OPS: dict[str, Planner] = {}
DTYPES = {
    "fp32": torch.float32,
    "fp16": torch.float16,
    "bf16": torch.bfloat16,
    "fp64": torch.float64,
}


def op(planner: Planner) -> Planner:
    OPS[planner.__name__] = planner
    return planner


def plain(function: Callable[..., Any]) -> Planner:
    return lambda *tensors: partial(function, *tensors)


def binary(function: Callable[..., Any]) -> Planner:
    return lambda x, y=None, *, scalar=None: partial(function, x, scalar if y is None else y)


def along_axis(function: Callable[..., Any]) -> Planner:
    return lambda x, *, axis: partial(function, x, axis)


def reduction(function: Callable[..., Any]) -> Planner:
    return lambda x, *, axis, keep: partial(function, x, axis, keepdim=keep) if axis else None


for name in (
    *("relu", "sigmoid", "exp", "tanh", "erf", "erfc", "sqrt", "abs", "sign", "floor", "ceil"),
    *("round", "trunc", "log", "log2", "log10", "log1p", "exp2", "expm1", "sin", "cos", "tan"),
    *("sinh", "cosh", "asin", "acos", "atan", "asinh", "acosh", "atanh"),
):
    OPS[name] = plain(getattr(torch, name))
for name in ("gelu", "silu", "mish", "softplus", "softsign"):
    OPS[name] = plain(getattr(functional, name))
for name in ("add", "sub", "mul", "div", "pow", "greater", "greater_equal", "less", "less_equal"):
    OPS[name] = binary(getattr(torch, name))
OPS |= {
    "gelu_tanh": plain(partial(functional.gelu, approximate="tanh")),
    "hard_swish": plain(functional.hardswish),
    "leaky_relu": lambda x, *, slope: partial(functional.leaky_relu, x, slope),
    "clip": lambda x, *, min=None, max=None: partial(torch.clamp, x, min, max),
    "where": lambda mask, x, y: lambda: torch.where(mask != 0, x, y),
    "fill": lambda x, *, value: partial(torch.full_like, x, value),
    "cast": lambda x, *, to: partial(x.to, DTYPES[to], copy=True) if to in DTYPES else None,
    "softmax": along_axis(torch.softmax),
    "log_softmax": along_axis(torch.log_softmax),
    "reduce_sum": reduction(torch.sum),
    "reduce_mean": reduction(torch.mean),
    "reduce_max": reduction(torch.amax),
    "reduce_min": reduction(torch.amin),
    "concat": lambda *tensors, axis: partial(torch.cat, tensors, axis),
    "split": lambda x, *, axis, parts: partial(torch.split_with_sizes_copy, x, parts, axis),
    "upsample": lambda x, *, scale: partial(functional.interpolate, x, scale_factor=scale),
    "expand": lambda x, *, shape: x.expand(shape).clone,
    "roll": lambda x, *, shift: partial(torch.roll, x, *shifts_and_axes(shift)),
    "tile": lambda x, *, repeats: partial(x.repeat, repeats),
    "triu": lambda x, *, diagonal: partial(torch.triu, x, diagonal),
    "tril": lambda x, *, diagonal: partial(torch.tril, x, diagonal),
}


def shifts_and_axes(shift: Sizes) -> tuple[Sizes, Sizes]:
    axes = [axis for axis, amount in enumerate(shift) if amount != 0] or [0]
    return [shift[axis] for axis in axes], axes


def is_even(pad: Sizes) -> bool:
    return not any(isinstance(sides, list) for sides in pad)


def in_dtype_of(x: Any, weights: tuple[Any, ...]) -> list[Any]:
    """Our norms keep their weights in fp32, and PyTorch's modules in the data's dtype."""
    return [each.to(x.dtype) for each in weights]


@op
def conv(
    x: Any,
    *weights: Any,
    channels: int,
    kernel: Sizes,
    stride: Sizes,
    pad: Sizes,
    dilation: Sizes,
    groups: int,
    bias: bool,
) -> Launch | None:
    function = getattr(functional, f"conv{len(kernel)}d")
    shift = weights[1] if bias else None
    settings = (stride, pad, dilation, groups)
    return partial(function, x, weights[0], shift, *settings) if is_even(pad) else None


@op
def conv_transpose(
    x: Any,
    *weights: Any,
    channels: int,
    kernel: Sizes,
    stride: Sizes,
    pad: Sizes,
    output_pad: Sizes,
    dilation: Sizes,
    groups: int,
    bias: bool,
) -> Launch | None:
    function = getattr(functional, f"conv_transpose{len(kernel)}d")
    shift = weights[1] if bias else None
    settings = (stride, pad, output_pad, groups, dilation)
    return partial(function, x, weights[0], shift, *settings) if is_even(pad) else None


@op
def dense(x: Any, *weights: Any, channels: int, bias: bool) -> Launch:
    return partial(functional.linear, x, *weights)


@op
def matmul(a: Any, b: Any, *, transpose_a: bool, transpose_b: bool) -> Launch:
    return partial(torch.matmul, a.mT if transpose_a else a, b.mT if transpose_b else b)


@op
def attention(
    q: Any, k: Any, v: Any, mask: Any = None, *, causal: bool, scale: float, align: str = "start"
) -> Launch | None:
    """PyTorch's causal mask starts at the first key. One query at the end sees them all."""
    causal = causal and not (align == "end" and q.shape[2] == 1)
    if causal and (mask is not None or (align == "end" and q.shape[2] != k.shape[2])):
        return None
    options = {"is_causal": causal, "scale": scale, "enable_gqa": q.shape[1] != k.shape[1]}
    if mask is not None:
        mask = mask[(None,) * (q.dim() - mask.dim())]
    return partial(functional.scaled_dot_product_attention, q, k, v, mask, **options)


def can_pad_pool(kernel: Sizes, pad: Sizes) -> bool:
    return is_even(pad) and all(2 * each <= size for each, size in zip(pad, kernel, strict=True))


@op
def max_pool(
    x: Any, *, kernel: Sizes, stride: Sizes, pad: Sizes, ceil: bool, dilation: Any = 1
) -> Launch | None:
    function = getattr(functional, f"max_pool{len(kernel)}d")
    launch = partial(function, x, kernel, stride, pad, dilation, ceil_mode=ceil)
    return launch if can_pad_pool(kernel, pad) else None


@op
def avg_pool(
    x: Any, *, kernel: Sizes, stride: Sizes, pad: Sizes, ceil: bool, count_pad: bool = False
) -> Launch | None:
    if kernel == list(x.shape[2:]) and not any(pad):
        return partial(getattr(functional, f"adaptive_avg_pool{len(kernel)}d"), x, 1)
    function = getattr(functional, f"avg_pool{len(kernel)}d")
    launch = partial(function, x, kernel, stride, pad, ceil, count_pad)
    return launch if can_pad_pool(kernel, pad) else None


@op
def bias(x: Any, shift: Any) -> Launch:
    return partial(torch.add, x, shift.view(-1, *[1] * (x.dim() - 2)))


@op
def batchnorm(
    x: Any, scale: Any, shift: Any, mean: Any, variance: Any, *, epsilon: float
) -> Launch:
    return partial(functional.batch_norm, x, mean, variance, scale, shift, eps=epsilon)


@op
def layer_norm(x: Any, *weights: Any, axis: int, epsilon: float, bias: bool) -> Launch:
    shaped = [each.view(x.shape[axis:]) for each in in_dtype_of(x, weights)]
    return partial(functional.layer_norm, x, x.shape[axis:], *shaped, eps=epsilon)


@op
def rms_norm(x: Any, scale: Any, *, axis: int, epsilon: float, bias: bool) -> Launch:
    row = x.shape[axis:]
    return partial(functional.rms_norm, x, row, scale.to(x.dtype).view(row), epsilon)


@op
def add_rms_norm(x: Any, residual: Any, scale: Any, *, epsilon: float) -> Launch:
    scale = scale.to(x.dtype)

    def launch() -> Any:
        total = x + residual
        return functional.rms_norm(total, scale.shape, scale, epsilon), total

    return launch


@op
def group_norm(x: Any, *weights: Any, groups: int, epsilon: float) -> Launch:
    return partial(torch.group_norm, x, groups, *in_dtype_of(x, weights), epsilon)


OPS["instance_norm"] = group_norm


@op
def lrn(x: Any, *, size: int, alpha: float, beta: float, offset: float) -> Launch | None:
    """An even window leans the other way in PyTorch."""
    launch = partial(functional.local_response_norm, x, size, alpha, beta, offset)
    return launch if size % 2 == 1 and x.dim() > 2 else None


@op
def l2_normalize(x: Any, *, axis: int, epsilon: float) -> Launch | None:
    """PyTorch adds no epsilon, which shows only in short rows."""
    return partial(functional.normalize, x, dim=axis) if epsilon < 1e-6 * x.shape[axis] else None


@op
def gated(x: Any, *, activation: str) -> Launch:
    gate, up = x.chunk(2, -1)
    activate = OPS[activation](gate)
    return lambda: activate() * up  # type: ignore[misc]


@op
def rotary(
    x: Any, cos: Any, sin: Any, *, heads: int, depth: int, interleaved: bool
) -> Launch | None:
    if interleaved or x.dim() != 4 or depth != x.shape[-1] or cos.dim() != 2:
        return None
    first, second = x.chunk(2, -1)
    return lambda: torch.cat([first * cos - second * sin, second * cos + first * sin], -1).to(
        x.dtype
    )


@op
def cumsum(x: Any, *, axis: int, exclusive: bool, reverse: bool) -> Launch | None:
    return None if exclusive or reverse else partial(torch.cumsum, x, axis)


@op
def argmax(x: Any, *, axis: int, keep: bool, last: bool) -> Launch | None:
    return None if last else partial(torch.argmax, x, axis, keep)


@op
def topk(x: Any, *, axis: int, k: int, largest: bool) -> Launch | None:
    """PyTorch breaks ties as it likes, and 16-bit data is full of them."""
    return partial(torch.topk, x, k, axis, largest) if x.element_size() > 2 else None


@op
def sort(x: Any, *, axis: int, descending: bool) -> Launch:
    return partial(torch.sort, x, dim=axis, descending=descending, stable=True)


@op
def transpose(x: Any, *, axes: Sizes) -> Launch | None:
    launch = partial(x.permute(axes).clone, memory_format=torch.contiguous_format)
    return launch if x.is_contiguous() else None


def sliced(
    x: Any, *_lender: Any, axis: Sizes, begin: Sizes, end: Sizes, step: Sizes
) -> Launch | None:
    parts = [slice(None)] * x.dim()
    for each, *limits in zip(axis, begin, end, step, strict=True):
        parts[each] = slice(*limits)
    return x[tuple(parts)].clone if min(step, default=1) > 0 else None


OPS["slice"] = sliced


@op
def pad(x: Any, *, before: Sizes, after: Sizes, mode: str, value: float) -> Launch | None:
    sides = [side for pair in zip(before[::-1], after[::-1], strict=True) for side in pair]
    return partial(functional.pad, x, sides, value=value) if mode == "constant" else None


@op
def resize(x: Any, *, size: Sizes, mode: str, align: str, scale: Any = 1) -> Launch | None:
    """Only a whole scale gives the positions that PyTorch works out from the size."""
    if not isinstance(scale, int):
        return None
    if mode != "linear" or align not in ("edges", "corners"):
        return None
    kind = ("linear", "bilinear", "trilinear")[len(size) - 1]
    return partial(functional.interpolate, x, size, mode=kind, align_corners=align == "corners")


@op
def gather(table: Any, indices: Any, *, axis: int) -> Launch:
    """Unlike an embedding, indexing takes our negative indices."""
    return partial(table.__getitem__, (*[slice(None)] * axis, indices))


class TorchOps:
    channels_last: bool | None = None
    is_transform = True  # PyTorch lets cuDNN choose Winograd

    def __init__(self) -> None:
        self.arrays: Arrays = TorchArrays()

    def accepts(self, layer: Layer, tensors: list[Tensor]) -> bool:
        dtypes = {*DTYPES, "tf32"} if layer.device == "cuda" else DTYPES
        if layer.op not in OPS or layer.dtype not in dtypes:
            return False
        inputs = [self.arrays.view_of(tensor) for tensor in tensors]
        try:
            inspect.signature(OPS[layer.op]).bind(*inputs, **layer.attributes)
        except TypeError:
            return False
        return OPS[layer.op](*inputs, **layer.attributes) is not None

    def launch_for(self, layer: Layer, inputs: list[Any], outputs: list[Any]) -> Launch:
        launch = OPS[layer.op](*inputs, **layer.attributes)
        if launch is None:
            raise NotImplementedError("PyTorch has no such op in this layout")
        return launch

    def empty_launch_for(self, layer: Layer, inputs: list[Any], outputs: list[Any]) -> Launch:
        return partial(do_nothing, *inputs)
