"""A layer_bench that measures one case at a time, when asked."""

import json
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any

PROGRAM = Path(__file__).resolve().parents[2] / "layer_bench"

Layer = dict[str, Any]  # as under a row's `layer`


@dataclass(frozen=True)
class Worker:
    requests: IO[str]
    replies: IO[str]

    def ask(self, what: str, about: object = None) -> Any:
        print(json.dumps({"ask": what, "about": about}), file=self.requests, flush=True)
        return json.loads(self.replies.readline())

    def distinct_layers(self) -> list[Layer]:
        return list({case["work"]: case["layer"] for case in self.ask("offer")["cases"]}.values())

    @cached_property
    def kernel_layers(self) -> dict[tuple[str, str], list[Layer]]:
        """The cases of a --kernel, by network and layer."""
        found = defaultdict(list)
        for layer in (case["layer"] for case in self.ask("offer")["cases"]):
            if "kernel" in layer:
                found[layer["network"], layer["name"]].append(layer)
        return found

    def seconds_of(self, layer: Layer) -> float:
        return float(self.measure(layer)["seconds"])

    def measure(self, layer: Layer, *, counters: bool = False) -> dict[str, Any]:
        (result,) = self.ask("rows", {"cases": [layer["case"]], "counters": counters})
        if result["outcome"] != "measured":
            raise RuntimeError(f"{layer['case']}: {result['message']}")
        return dict(result)


@contextmanager
def worker(options: list[str]) -> Iterator[Worker]:
    command = [str(PROGRAM), *options, "--worker"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as it:
        if it.stdin is None or it.stdout is None or not it.stdout.readline():
            raise SystemExit("layer_bench did not start")
        yield Worker(it.stdin, it.stdout)
