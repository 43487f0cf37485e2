"""The layers of own_kernels.yaml, and VGG-19's, as PyTorch runs them."""

from collections.abc import Callable
from typing import Any

import torch
from torch.nn import functional

DTYPES = {"fp32": torch.float32, "fp16": torch.float16, "bf16": torch.bfloat16}


def operands_of(layer: dict[str, Any], device: str) -> list[Any]:
    """Positive, so that any of them can be a variance."""
    tensors = [
        torch.empty(shape, dtype=DTYPES[layer["dtype"]], device=device).uniform_(0.5, 1.5)
        for shape in layer["input_shapes"]
    ]
    if layer["op"] == "gather":
        tensors[1] = torch.randint(len(tensors[0]), layer["input_shapes"][1], device=device)
    if layer["layout"] != "nhwc":
        return tensors
    return [t.contiguous(memory_format=torch.channels_last) if t.dim() == 4 else t for t in tensors]


def rotated(x: Any, cosines: Any, sines: Any) -> Any:
    first, second = x.chunk(2, -1)
    return torch.cat([first * cosines - second * sines, second * cosines + first * sines], -1)


def operation_for(layer: dict[str, Any], device: str) -> Callable[[], Any]:
    """Views are copied, as our kernels copy them."""
    x, *rest = operands_of(layer, device)
    given = layer.get("attributes", {})
    shape = layer["output_shapes"][0]
    axis = given.get("axis")
    operations: dict[str, Callable[[], Any]] = {
        "add": lambda: x + rest[0],
        "add_rms_norm": lambda: functional.rms_norm(x + rest[0], rest[1].shape, rest[1]),
        "argmax": lambda: x.argmax(axis, keepdim=True),
        "avg_pool": lambda: functional.adaptive_avg_pool2d(x, 1),
        "batchnorm": lambda: functional.batch_norm(x, rest[2], rest[3], rest[0], rest[1]),
        "bias": lambda: x + rest[0].view(1, -1, 1, 1),
        "cast": lambda: x.to(DTYPES[given["to"]]),
        "concat": lambda: torch.cat([x, *rest], axis),
        "conv": lambda: functional.conv2d(x, rest[0], None, given["stride"], given["pad"]),
        "cumsum": lambda: x.cumsum(axis),
        "expand": lambda: x.expand(shape).contiguous(),
        "gated": lambda: functional.silu(x[..., : shape[-1]]) * x[..., shape[-1] :],
        "gather": lambda: functional.embedding(rest[0], x),
        "gelu": lambda: functional.gelu(x),
        "group_norm": lambda: functional.group_norm(x, given["groups"], *rest),
        "instance_norm": lambda: functional.instance_norm(x, weight=rest[0], bias=rest[1]),
        "l2_normalize": lambda: functional.normalize(x, dim=axis),
        "layer_norm": lambda: functional.layer_norm(x, rest[0].shape, *rest),
        "log_softmax": lambda: torch.log_softmax(x, axis),
        "lrn": lambda: functional.local_response_norm(x, given["size"]),
        "max_pool": lambda: functional.max_pool2d(
            x, given["kernel"], given["stride"], given["pad"]
        ),
        "mul": lambda: x * (rest[0] if rest else given["scalar"]),
        "pad": lambda: functional.pad(x, [(shape[-1] - x.shape[-1]) // 2] * 4),
        "reduce_max": lambda: x.amax(axis, keepdim=True),
        "reduce_mean": lambda: x.mean(axis, keepdim=True),
        "reduce_sum": lambda: x.sum(axis, keepdim=True),
        "relu": lambda: torch.relu(x),
        "resize": lambda: functional.interpolate(x, shape[2:], mode="bilinear"),
        "rms_norm": lambda: functional.rms_norm(x, rest[0].shape, rest[0]),
        "roll": lambda: x.roll(given["shift"], axis),
        "rotary": lambda: rotated(x, *rest),
        "sigmoid": lambda: torch.sigmoid(x),
        "sin": lambda: torch.sin(x),
        "slice": lambda: x[:, -shape[1] :].clone(),
        "softmax": lambda: torch.softmax(x, axis),
        "sort": lambda: x.sort(axis).values,
        "split": lambda: [part.clone() for part in x.split(shape[1], 1)][0],  # noqa: RUF015
        "topk": lambda: x.topk(given["k"], axis).values,
        "transpose": lambda: x.permute(given["axes"]).contiguous(),
        "upsample": lambda: functional.interpolate(x, shape[2:]),
    }
    operation = operations[layer["op"]]
    if list(operation().shape) != shape:
        raise ValueError(f"PyTorch's twin of {layer['case']} has another shape")
    return operation
