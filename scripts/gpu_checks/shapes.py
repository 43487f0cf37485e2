"""A saved run of many shapes, to which a model of a GPU's times can be fitted."""

import json
import random
from collections.abc import Callable, Iterator

from .bench import Bench, Result, Row
from .correctness import verdict_on

COUNT = 300
MOST_ELEMENTS = 1 << 26  # in a tensor, which the host must generate and check


def conv(dice: random.Random) -> tuple[Row, int]:
    batch, size = dice.choice([1, 1, 4, 16, 64]), dice.choice([7, 14, 28, 56, 112, 160])
    inputs, outputs = (dice.choice([16, 32, 64, 96, 128, 256, 512, 1024]) for _ in range(2))
    kernel = dice.choice([1, 1, 3, 3, 3, 5, 7])
    layer = {"op": "conv", "input": [batch, inputs, size, size], "channels": outputs}
    layer |= {"kernel": kernel, "pad": kernel // 2, "stride": dice.choice([1, 1, 2])}
    if kernel > 1 and dice.random() < 0.2:
        layer |= {"channels": inputs, "groups": inputs}
    return layer, max(batch * max(inputs, outputs) * size**2, inputs * outputs * kernel**2)


def dense(dice: random.Random) -> tuple[Row, int]:
    rows = round(2 ** dice.uniform(0, 13))
    depth, channels = (64 * round(2 ** dice.uniform(0, 8)) for _ in range(2))
    layer = {"op": "dense", "input": [rows, depth], "channels": channels}
    return layer, max(rows * depth, rows * channels, depth * channels)


def attention(dice: random.Random) -> tuple[Row, int]:
    batch, heads = dice.choice([1, 2, 8, 32]), dice.choice([8, 16, 32])
    keys, depth = 64 * round(2 ** dice.uniform(0, 7)), dice.choice([64, 128])
    queries = dice.choice([1, keys, keys])
    cached = [batch, heads // dice.choice([1, 4]), keys, depth]
    layer: Row = {"op": "attention", "input": [[batch, heads, queries, depth], cached, cached]}
    layer["causal"] = queries > 1 and dice.random() < 0.5
    # The scores lie in the workspace, which the host never sees.
    return layer, batch * heads * keys * max(depth, queries // 8)


def layers() -> list[Row]:
    """The same on every machine, and taking turns, so that a part of them is a fair sample."""
    dice = random.Random(1)
    makers: list[Callable[[random.Random], tuple[Row, int]]] = [conv, dense, conv, dense, attention]
    chosen: list[Row] = []
    while len(chosen) < COUNT:
        layer, largest = makers[len(chosen) % len(makers)](dice)
        if largest <= MOST_ELEMENTS and layer not in chosen:
            chosen.append(layer)
    return chosen


def saved_run(bench: Bench) -> Iterator[Result]:
    """Goes on from its journal if an earlier call, with the same sources, had no time for all."""
    sources = bench.folder / "shapes.sources"
    if not sources.exists() or sources.read_text() != bench.sources:
        (bench.folder / "shapes.json.journal").unlink(missing_ok=True)
    sources.write_text(bench.sources)
    network = bench.folder / "shapes.yaml"
    network.write_text("layers:\n" + "".join(f"  - {json.dumps(each)}\n" for each in layers()))
    options = ["--network", str(network), "--dtype=fp32,bf16", "--counters=off", "--resume"]
    yield verdict_on("shapes, saved in shapes.json", bench.rows("shapes", options), may_skip=True)
