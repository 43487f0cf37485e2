"""A ReLU in Triton: --op relu --kernel triton_relu.py:triton_relu"""

import torch
import triton
import triton.language as tl

BLOCK = 1024


@triton.jit
def relu_kernel(source, target, count, block: tl.constexpr):  # noqa: ANN001, ANN201
    offsets = tl.program_id(0) * block + tl.arange(0, block)
    x = tl.load(source + offsets, mask=offsets < count)
    tl.store(target + offsets, tl.where(x > 0, x, 0), mask=offsets < count)


def triton_relu(x: torch.Tensor, out: torch.Tensor) -> None:
    relu_kernel[(triton.cdiv(x.numel(), BLOCK),)](x, out, x.numel(), block=BLOCK)


triton_relu.accepts = lambda layer: (layer.op, layer.device) == ("relu", "cuda")
