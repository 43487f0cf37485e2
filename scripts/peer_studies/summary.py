"""From each layer's times to the figures of docs/speed.md."""

import math
import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from peer_studies.ours import Layer

MEGABYTE = 1_000_000
OWN_GOALS = {"maps and contiguous copies": 0.8, "transposes": 0.7, "strided copies": 0.7}


@dataclass(frozen=True)
class Race:
    layer: Layer
    engine: str
    floor_seconds: float  # of the roofline
    seconds: dict[str, float]  # by runner; ours is "layer_bench"


def is_own_and_large(race: Race) -> bool:
    kernels = ("layer_bench:map", "layer_bench:gather", "layer_bench:interleave")
    is_own = race.engine in kernels or race.layer["op"] == "transpose"
    return bool(is_own and race.layer["bytes"] >= 8 * MEGABYTE)


def kind_of_own_kernel(race: Race) -> str:
    if race.layer["op"] == "transpose":
        return "transposes"
    skips_or_repeats = any(step != 1 for step in race.layer["attributes"].get("step", []))
    if skips_or_repeats or race.layer["op"] == "upsample":
        return "strided copies"
    return "maps and contiguous copies"


def is_large_3x3(race: Race) -> bool:
    return bool(race.layer["attributes"].get("kernel") == [3, 3] and race.layer["macs"] >= 1e9)


def report(title: str, ratios: Iterable[tuple[float, Race]], floor: float) -> None:
    ordered = sorted(ratios, key=lambda pair: pair[0])
    if not ordered:
        return
    mean = statistics.geometric_mean(ratio for ratio, _ in ordered)
    below = [(ratio, race) for ratio, race in ordered if ratio < floor]
    print(f"{title}: {mean:.2f}, from {ordered[0][0]:.2f} to {ordered[-1][0]:.2f};", end=" ")
    print(f"{len(ordered) - len(below)} of {len(ordered)} reach {floor}")
    for ratio, race in below[:5]:
        shape = "x".join(map(str, race.layer["input_shapes"][0]))
        print(f"  {ratio:.2f} {race.layer['case']} {shape} {race.engine}")


def summarize(races: list[Race]) -> None:
    def against(peer: str, title: str, floor: float, wanted: Callable[[Race], bool]) -> None:
        chosen = [race for race in races if peer in race.seconds and wanted(race)]
        ratios = [(race.seconds[peer] / race.seconds["layer_bench"], race) for race in chosen]
        report(f"{title}, {peer}'s time / ours", ratios, floor)

    def is_conv(race: Race) -> bool:
        return bool(race.layer["op"] == "conv")

    def is_of_kind(kind: str, race: Race) -> bool:
        return kind_of_own_kernel(race) == kind

    def is_large_other(race: Race) -> bool:
        return not is_conv(race) and race.layer["bytes"] > MEGABYTE

    against("PyTorch", "conv", 0.95, is_conv)
    against("ONNX Runtime", "conv and dense", 0.95, lambda _: True)
    against("PyTorch", "other ops", 0.9, lambda race: not is_conv(race))
    against("PyTorch", "other ops over 1 MB", 0.9, is_large_other)
    for kind, floor in OWN_GOALS.items():
        against("a copy", kind, floor, partial(is_of_kind, kind))
    large = [race for race in races if is_large_3x3(race) and math.isfinite(race.floor_seconds)]
    shares = [(race.floor_seconds / race.seconds["layer_bench"], race) for race in large]
    report("large 3x3 convs / the FMA peak", shares, 0.85)
    unmatched = [race.layer["case"] for race in races if "PyTorch" not in race.seconds]
    print(
        f"{len(races)} distinct layers; PyTorch has no one op for {', '.join(unmatched) or 'none'}"
    )
