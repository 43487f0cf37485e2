"""An nn.Module as a trace of PyTorch's, which the program reads as a network."""

import itertools
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import torch
from torch.profiler import ProfilerActivity, profile, record_function

SHAPES_ONLY = (
    "layer_bench: shapes only"  # tells importers/traces/events.cpp that times mean nothing
)


class Labels:
    """Keeps a label open for the running module and for each above it in named_modules().

    A label follows the name and not the caller, since a module may be called from anywhere.
    """

    def __init__(self) -> None:
        self.running = [""]
        self.open: list[tuple[str, Any]] = []

    def enter(self, name: str) -> None:
        self.running.append(name)
        self.relabel()

    def leave(self) -> None:
        self.running.pop()
        self.relabel()

    def relabel(self) -> None:
        parts = filter(None, self.running[-1].split("."))
        wanted = list(itertools.accumulate(parts, "{}.{}".format))
        while self.open and self.open[-1][0] not in wanted:
            self.open.pop()[1].__exit__(None, None, None)
        for name in wanted[len(self.open) :]:
            self.open.append((name, record_function(name).__enter__()))


@contextmanager
def labelled_for_inference(model: Any) -> Iterator[None]:
    """It leaves the model as it was."""
    labels = Labels()
    with ExitStack() as undoing:
        for name, module in model.named_modules():
            undoing.callback(setattr, module, "training", module.training)
            if isinstance(module, torch.jit.ScriptModule):  # which takes no hooks
                continue
            before = module.register_forward_pre_hook(lambda *_, name=name: labels.enter(name))
            after = module.register_forward_hook(lambda *_: labels.leave(), always_call=True)
            undoing.callback(before.remove)
            undoing.callback(after.remove)
        model.eval()
        yield


def write_trace(model: Any, args: Any, kwargs: Mapping[str, Any], folder: Path) -> Path:
    """Runs the model once, where it is. The file's name becomes the network's."""
    model = getattr(model, "_orig_mod", model)  # of torch.compile, whose kernels are no layers
    args = args if isinstance(args, tuple | list) else (args,)
    profiler = profile(activities=[ProfilerActivity.CPU], record_shapes=True)
    with labelled_for_inference(model), torch.no_grad(), profiler, record_function(SHAPES_ONLY):
        model(*args, **kwargs)
    file = folder / f"{type(model).__name__}.json"
    profiler.export_chrome_trace(str(file))
    return file
