"""Reads the tables of times that others published. docs/prediction.md credits them."""

import csv
import gzip
import json
import math
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from .model import DEVICES, Card, Layer, Sample

Row = dict[str, str]


def shipped(name: str, **differences: int) -> Card:
    return Card(DEVICES / f"{name}.yaml", tuple(differences.items()))


CARDS = {
    "NVIDIA A100-SXM4-80GB": shipped("a100_80gb"),
    "NVIDIA A100 80GB PCIe": shipped("a100_80gb", memory_clock_mhz=1512),
    "NVIDIA A100-PCIE-40GB": shipped("a100"),
    "NVIDIA B200": shipped("b200"),
    "NVIDIA GB200": shipped("b200"),
    "NVIDIA GB300": shipped("b300"),
    "NVIDIA H100 80GB HBM3": shipped("h100"),
    "NVIDIA H200": shipped("h200"),
    "NVIDIA L4": shipped("l4"),
    "NVIDIA L40S": shipped("l40s"),
    "Tesla T4": shipped("t4"),
    "Tesla V100-PCIE-32GB": shipped("v100", clock_mhz=1380),
    "Tesla V100-SXM2-16GB": shipped("v100"),
}
WEIGHTS: dict[str, Layer] = {
    "bfloat16": {},
    "fp8": {"weights": "fp8", "group_size": "channel"},
    "fp8_block": {"weights": "fp8", "group_size": [128, 128]},
    "nvfp4": {"weights": "nvfp4"},
}
H100_LAUNCH_SECONDS, H100_COPY_BYTES_PER_SECOND = 2e-6, 2e12  # about what its copies show
DTYPES = {"c10::BFloat16": "bf16", "float": "fp32"}


def rows_of(folder: Path, name: str) -> Iterator[Row]:
    with gzip.open(folder / f"{name}.csv.gz", "rt", encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file)


def sizes(row: Row, *columns: str) -> list[int]:
    return [int(float(row[column] or 0)) for column in columns]


def dense(rows: int, depth: int, channels: int, dtype: str) -> Layer:
    return {"op": "dense", "input": [rows, depth], "channels": channels, "dtype": dtype}


def gemm(row: Row) -> Sample:
    m, n, k = sizes(row, "m", "n", "k")
    weights = WEIGHTS[row["gemm_dtype"]]
    layer = {**dense(m, k, n, "bf16"), **weights}
    seconds = 1e-3 * float(row["latency_ms"])
    return Sample(
        CARDS[row["device"]], row["gemm_dtype"], [layer], seconds, (n, k),
        quantizes_activations=bool(weights),
    )  # fmt: skip


def attention(row: Row) -> Sample:
    batch, tokens, step, heads, key_heads, depth, window = sizes(
        row, "batch_size", "isl", "step", "num_heads", "num_key_value_heads", "head_dim", "window_size"
    )  # fmt: skip
    queries, keys = (1, step + 1) if row["op_name"].startswith("generation") else (tokens, tokens)
    cache = [batch, key_heads or heads, keys, depth]
    layer = {"op": "attention", "input": [[batch, heads, queries, depth], cache, cache]}
    if not row["op_name"].startswith("encoder"):
        layer |= {"causal": True, "align": "end", "window": window}  # type: ignore[dict-item]
    seconds = 1e-3 * float(row["latency_ms"])
    layers = [{**layer, "dtype": "bf16"}]
    return Sample(CARDS[row["device"]], row["op_name"], layers, seconds, (batch, keys))


def experts(row: Row) -> Sample | None:
    """A rank's share of the experts has no stated routing, so those rows are left out."""
    tokens, hidden, width, top_k, count, ranks, expert_ranks = sizes(
        row, "num_tokens", "hidden_size", "inter_size", "topk", "num_experts", "moe_tp_size", "moe_ep_size"
    )  # fmt: skip
    if expert_ranks > 1:
        return None
    grouped = {"op": "grouped_dense", "experts": count, "top_k": top_k}
    layers = [
        {**dense(tokens * top_k, hidden, 2 * width // ranks, "bf16"), **grouped},
        {**dense(tokens * top_k, width // ranks, hidden, "bf16"), **grouped},
    ]
    seconds = 1e-3 * float(row["latency_ms"])
    return Sample(CARDS[row["device"]], "moe", layers, seconds, (hidden, width // ranks))


def cudnn_norm(row: Row) -> Sample | None:
    if row["backend"] != "cudnn" or not row["norm_type"] or row["success"] != "True":
        return None
    shape = sizes(row, "N", "C")
    layer = {"op": row["norm_type"], "input": shape, "dtype": "bf16"}
    seconds = 1e-3 * float(row["fwd_time_ms"])
    return Sample(CARDS[row["gpu_name"]], "cudnn9", [layer], seconds, tuple(shape))


def fp32_layer(row: Row) -> Layer:
    batch, m, depth, n, width = sizes(row, "B", "M", "N", "K", "H")
    op = row["OPName"]
    if op == "linear":
        return {**dense(batch * m, depth, n, "fp32"), "bias": True}
    if op == "bmm":
        return {"op": "matmul", "input": [[batch, m, depth], [batch, depth, n]]}
    if op == "conv":
        inner, channels, side = sizes(row, "Input_Channel", "Output_Channel", "Input_Size")
        kernel, stride, pad = sizes(row, "Kernel_Szie", "Stride", "Padding")
        window = {"kernel": kernel, "stride": stride, "pad": pad}
        return {"op": "conv", "input": [batch, inner, side, side], "channels": channels, **window}
    if op in ("addu", "mulu", "divu", "powu"):
        return {"op": op[:-1], "input": [batch, width], "scalar": 2}
    if op in ("add", "mul", "div", "pow"):
        return {"op": op, "input": [[batch, width], [batch, width]]}
    return {"op": "layer_norm" if op == "ln" else op, "input": [batch, width]}


def fp32_op(row: Row) -> Sample:
    layer = fp32_layer(row)
    # A plain product is the middle step of Winograd's or of an FFT's convolution.
    transforms = bool(re.search("winograd|_sgemm_|cgemm", row["Kernel Name"]))
    return Sample(
        CARDS[row["Device"]], "pytorch", [layer], 1e-3 * float(row["Latency"]), str(layer["input"]),
        is_transform=layer["op"] == "conv" and transforms, has_host_time=True,
    )  # fmt: skip


def cudnn_conv(row: Row) -> Sample:
    shape = sizes(row, "input_batch_size", "input_channels", "input_height", "input_width")
    layer: Layer = {
        "op": "conv",
        "input": shape,
        "dtype": "fp32" if row["type"] == "FLOAT32" else "fp16",
    }
    layer["channels"], layer["groups"] = sizes(row, "filter_count", "group")
    for key, column in (("kernel", "filter"), ("pad", "pad"), ("stride", "stride")):
        layer[key] = sizes(row, f"{column}_height", f"{column}_width")
    kin = (*shape[1:], layer["channels"], *layer["stride"])
    seconds = 1e-9 * float(row["real_time_ns"])
    transforms = row["algorithm"].startswith(("WINOGRAD", "FFT"))
    return Sample(CARDS[row["gpu"]], "cudnn7", [layer], seconds, kin, is_transform=transforms)


def model_op(row: Row) -> Sample | None:
    """The ViT is left out, so that its trace can check the fit. So are maps with strides."""
    shapes, types = (
        json.loads(row["Input Dims_first"]),
        re.findall("'([^']*)'", row["Input type_first"]),
    )
    op = row["name"].removeprefix("aten::").removesuffix("_")
    if row["model"].startswith("Falconsai") or types[0] not in DTYPES:
        return None
    layer: Layer = {"op": op, "input": shapes[0], "dtype": DTYPES[types[0]]}
    seconds = 1e-6 * float(row["Kernel Time (µs)_median"])
    if op == "addmm":
        (rows, depth), (_, channels) = shapes[1:3]
        layer = {**dense(rows, depth, channels, layer["dtype"]), "bias": True}
        return Sample(shipped("h100"), "addmm", [layer], seconds, str(shapes))
    if op == "convolution":
        stride, pad = map(json.loads, re.findall(r"\[[\d, ]+\]", row["Concrete Inputs_first"])[:2])
        layer |= {"op": "conv", "channels": shapes[1][0], "kernel": shapes[1][2:]}
        layer |= {"stride": stride, "pad": pad, "bias": True}
        seconds = without_conversions(seconds, shapes, stride)
    elif "vectorized_elementwise" not in row["kernels"] or op not in ("add", "mul", "div", "silu"):
        return None
    elif op != "silu":
        layer |= {"input": shapes[:2]} if shapes[1] else {"scalar": 2}
    return Sample(shipped("h100"), "models", [layer], seconds, str(shapes))


def decoder_ops(row: Row) -> list[Sample]:
    tokens, hidden, width, heads, key_heads, ranks = sizes(
        row, "num_tokens", "n_embd", "n_expanded_embd", "n_head", "n_kv_head", "num_tensor_parallel_workers"
    )  # fmt: skip
    depth, width = hidden // heads, width // ranks
    turned = (heads // ranks + max(1, key_heads // ranks)) * depth
    is_gated = row["use_gated_mlp"] == "True"
    norm = {"op": "rms_norm" if is_gated else "layer_norm", "input": [tokens, hidden]}
    parts: dict[str, Layer] = {
        "input_layernorm": norm,
        "attn_pre_proj": dense(tokens, hidden, 2 * turned - hidden // ranks, "fp16"),
        "attn_rope": {"op": "rotary", "input": [1, tokens, turned], "heads": turned // depth},
        "attn_post_proj": dense(tokens, hidden // ranks, hidden, "fp16"),
        "post_attention_layernorm": norm,
        "mlp_up_proj": dense(tokens, hidden, (1 + is_gated) * width, "fp16"),
        "mlp_act": {
            "op": "gated" if is_gated else "gelu",
            "input": [tokens, (1 + is_gated) * width],
        },
        "mlp_down_proj": dense(tokens, width, hidden, "fp16"),
        "add": {"op": "add", "input": [[tokens, hidden], [tokens, hidden]]},
    }
    card = shipped("a100_80gb" if row["gpu"] == "a100" else row["gpu"])
    return [
        Sample(card, "vllm", [{**layer, "dtype": "fp16"}], 1e-3 * float(row[f"{name}_ms"]), tokens)
        for name, layer in parts.items()
        if row[f"{name}_ms"]
    ]


def is_decoder_kernel(sample: Sample) -> bool:
    """The products are left to check the fit. The norms are vLLM's, and slower than cuDNN's."""
    return sample.layers[0]["op"] in ("rotary", "gated")


def without_conversions(seconds: float, shapes: list[list[int]], stride: list[int]) -> float:
    """PyTorch also transposed the input, the weights and the output, and added the bias apart."""
    outputs = math.prod(shapes[0]) / math.prod(stride) * shapes[1][0] / shapes[1][1]
    moved = 2 * 2 * (math.prod(shapes[0]) + math.prod(shapes[1]) + 2 * outputs)
    return max(seconds / 3, seconds - 4 * H100_LAUNCH_SECONDS - moved / H100_COPY_BYTES_PER_SECOND)


READERS: dict[str, Callable[[Row], Sample | None]] = {
    "gemm": gemm,
    "attention": attention,
    "moe": experts,
    "cudnn9_attention_norms": cudnn_norm,
    "fp32_ops": fp32_op,
    "cudnn7_conv": cudnn_conv,
    "h100_model_ops": model_op,
}


def read_tables(folder: Path) -> list[Sample]:
    """Where several kernels or algorithms ran one layer, the fastest counts."""
    fastest: dict[object, Sample] = {}
    samples = [read(row) for name, read in READERS.items() for row in rows_of(folder, name)]
    for row in rows_of(folder, "llm_layers"):
        samples += [sample for sample in decoder_ops(row) if is_decoder_kernel(sample)]
    for sample in filter(None, samples):
        key = (sample.card, sample.source, str(sample.layers))
        if key not in fastest or sample.seconds < fastest[key].seconds:
            fastest[key] = sample
    return list(fastest.values())
