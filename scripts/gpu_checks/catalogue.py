"""The checks, what each covers, and which source files its result depends on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from . import comparisons, correctness, main_job, networks, shapes, user_kernels
from .bench import Bench, Result

BACKEND = ("layers/cuda/*.cpp", "layers/cuda/*.h", "layers/ops/*")
KERNELS = ("layers/cuda/kernels/*", "layers/kernels/*", "layers/ops/map_function.h")
TIMER = (
    "layers/cuda/event_timer.*",
    "layers/cuda/kernels/timing.*",
    "benchmarks/measure/sampling.*",
)
CUPTI = ("counters/cupti/*",)
WORKERS = ("benchmarks/runner/*",)
GRAPHS = ("benchmarks/measure/graph/*", "layers/fusion.*")


@dataclass(frozen=True)
class Check:
    run: Callable[[Bench], Iterator[Result]]
    most_seconds: int  # after which it counts as hung
    sources: tuple[str, ...]  # patterns, in which * also matches a slash
    does: str  # for the manual


# The main job comes first. Among checks that are equally unknown, so do the earlier ones.
CHECKS = {
    "main": Check(
        main_job.convolutions,
        240,
        BACKEND + TIMER + CUPTI + WORKERS,
        "Runs `--benchmark_filter=conv` with counters, and sets each time beside CUPTI's",
    ),
    "doctor": Check(
        correctness.doctor, 60, BACKEND + CUPTI, "Runs `doctor`, and saves the GPU's description"
    ),
    "precisions": Check(
        main_job.precisions,
        180,
        BACKEND,
        "Verifies the convolutions and dense layers of two networks in fp32, tf32, bf16, fp8 and int8",
    ),
    "products": Check(
        main_job.products,
        120,
        BACKEND,
        "Verifies [8-bit products](../scripts/gpu_checks/sample_products.yaml), and times a large one",
    ),
    "language": Check(
        main_job.language_models,
        240,
        BACKEND + KERNELS + ("configs/families/*",),
        "Verifies a small language model of each family, in prefill and decode, paged or not",
    ),
    "weights": Check(
        main_job.weights,
        180,
        BACKEND + KERNELS,
        "Verifies [products](../scripts/gpu_checks/sample_weights.yaml) in each format of weights, "
        "and times a large one",
    ),
    "user_kernels": Check(
        user_kernels.examples,
        120,
        TIMER + ("benchmarks/kernels/*", "layers/cuda/stream_capture.*"),
        "Runs the CUDA and Triton examples of `--kernel`, and `--kernel torch`",
    ),
    "counters": Check(
        main_job.counters,
        90,
        BACKEND + CUPTI + GRAPHS,
        "Reads the counters of attention, of cuBLASLt, and of layers under `profile`",
    ),
    "samples": Check(
        correctness.samples,
        180,
        BACKEND + KERNELS,
        "Verifies [the sample layers](../scripts/gpu_checks/sample_layers.yaml) in each dtype and layout",
    ),
    "own_kernels": Check(
        comparisons.own_kernels,
        180,
        KERNELS,
        "Sets [large cases of our kernels](../scripts/gpu_checks/own_kernels.yaml) beside PyTorch's",
    ),
    "sanitizer": Check(
        correctness.sanitizer,
        240,
        KERNELS,
        "Runs our kernels' samples under memcheck, racecheck and synccheck",
    ),
    "gate": Check(
        correctness.gate,
        180,
        TIMER + WORKERS + ("analysis/regressions/*",),
        "Sets MobileNet's convolutions against themselves with `check`, `ab` and `compare`",
    ),
    "models": Check(
        correctness.models,
        120,
        BACKEND + KERNELS,
        "Verifies `bert_base`, `llama_layer`, and ResNet-50's backward passes",
    ),
    "profile": Check(
        networks.profile,
        120,
        BACKEND + TIMER + GRAPHS,
        "Verifies a network fused and not, and sets ResNet-50's layers beside its time end to end",
    ),
    "engines": Check(
        correctness.engines,
        120,
        BACKEND + ("benchmarks/measure/engine_trials.*",),
        "Tries every engine of a few layers with `--algo best`, cold and warm",
    ),
    "default": Check(
        correctness.default_run,
        300,
        BACKEND + KERNELS + TIMER + CUPTI + WORKERS,
        "Times the run with no options, with its counters",
    ),
    "pytorch": Check(
        comparisons.pytorch,
        120,
        CUPTI,
        "Sets the times of VGG-19's layers beside those of `--kernel torch`",
    ),
    "plan": Check(
        correctness.plan,
        60,
        BACKEND,
        "Sets the engines that `plan` gives for this GPU beside those that it really gets",
    ),
    "advise": Check(
        networks.advise,
        180,
        GRAPHS + ("analysis/advice/*",),
        "Sets the measured time of MobileNet, as advised, beside the predicted one",
    ),
    "nsight": Check(
        comparisons.nsight,
        180,
        TIMER + CUPTI,
        "Sets the times, DRAM bytes and occupancy of VGG-19's layers beside one cold sample of "
        "Nsight Compute's",
    ),
    "copies": Check(
        comparisons.copies,
        90,
        KERNELS + TIMER,
        "Sets those large cases beside a `cudaMemcpyAsync` of as many bytes",
    ),
    "fp16": Check(
        correctness.half_precision,
        120,
        BACKEND + KERNELS,
        "Verifies the default networks in fp16",
    ),
    "extras": Check(
        correctness.extras,
        60,
        CUPTI + ("counters/examples/*",),
        "Tries `--metric` and the energy plugin, and saves CUPTI's raw records",
    ),
    "shapes": Check(
        shapes.saved_run,
        3600,
        BACKEND + TIMER,
        f"Saves the times of {shapes.COUNT} conv, dense and attention shapes in fp32 and bf16",
    ),
}
