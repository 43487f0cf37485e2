"""Sets the program's own `plan` beside measurements that the fit sees at most in part."""

import json
import random
import statistics
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .model import ROOT, Card, Layer, Sample
from .tables import CARDS, Row, decoder_ops, fp32_op, rows_of, sizes

MOST_SAMPLES = 300  # of one source on one card


def decoder_layer(row: Row) -> Sample:
    ops = decoder_ops(row)
    layers = [op.layers[0] for op in ops]
    return Sample(ops[0].card, "decoder layers", layers, sum(op.seconds for op in ops), None)


def cudnn_attention(row: Row) -> Sample | None:
    is_wanted = row["q_seqlen"] and row["data_type"] == "bfloat16" and row["profile_pass"] != "bwd"
    if not is_wanted or row["success"] != "True":
        return None
    batch, queries, keys, heads = sizes(row, "batch_size", "q_seqlen", "kv_seqlen", "num_q_heads")
    groups, depth, value_depth, window = sizes(
        row, "num_kv_heads", "head_dim_qk", "head_dim_vo", "sliding_window_size"
    )
    shapes = [
        [batch, heads, queries, depth],
        *([batch, groups, keys, d] for d in (depth, value_depth)),
    ]
    layer = {"op": "attention", "input": shapes, "dtype": "bf16", "window": window}
    layer["causal"] = row["attn_mask"] == "top_left"
    seconds = 1e-3 * float(row["time_ms"] or row["fwd_time_ms"])
    return Sample(CARDS[row["gpu_name"]], "cuDNN's attention", [layer], seconds, None)


def samples_in(folder: Path) -> Iterator[Sample]:
    yield from map(decoder_layer, rows_of(folder, "llm_layers"))
    yield from filter(None, map(cudnn_attention, rows_of(folder, "cudnn9_attention_norms")))
    # The fit knows which of these ran on Winograd, where plan has only cuDNN's offline choice.
    yield from (fp32_op(row) for row in rows_of(folder, "fp32_ops") if row["OPName"] == "conv")


def planned(card: Card, layers: list[Layer]) -> list[dict[str, Any]]:
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as network:
        json.dump({"layers": layers}, network)
        network.flush()
        command = [str(ROOT / "layer_bench"), "plan", network.name, "--target", str(card.file)]
        finished = subprocess.run([*command, "--format=json"], stdout=subprocess.PIPE, check=True)
    return list(json.loads(finished.stdout)["rows"])


def check_predictions(folder: Path) -> None:
    groups = defaultdict(list)
    for sample in samples_in(folder):
        groups[sample.source, sample.card].append(sample)
    print("| Measurements | GPU | Samples | Mean error | Within the range | The floor |")
    print("|---|---|--:|--:|--:|--:|")
    for (source, card), every in groups.items():
        samples = random.Random(1).sample(every, min(MOST_SAMPLES, len(every)))
        rows = iter(planned(card, [layer for sample in samples for layer in sample.layers]))
        shares = defaultdict(list)  # of the measured time
        for sample in samples:
            own = [next(rows) for _ in sample.layers]
            for key in ("predicted_time", "predicted_low", "predicted_high", "floor_time"):
                if all(row.get("predicted_time") for row in own):
                    shares[key].append(sum(row[key] for row in own) / sample.seconds)
        error, floor = (
            statistics.mean(abs(share - 1) for share in shares[key])
            for key in ("predicted_time", "floor_time")
        )
        ranges = list(zip(shares["predicted_low"], shares["predicted_high"], strict=True))
        within = statistics.mean(low <= 1 <= high for low, high in ranges)
        name = "3x3 convolutions in fp32" if source == "pytorch" else source
        print(
            f"| {name} | {card.file.stem} | {len(ranges)} | {error:.1%} | {within:.0%} | {floor:.0%} |"
        )
