#!/usr/bin/env python3
"""Holds the families of language models against transformers' own models.

`counts FOLDER` writes a small config of each family there, with its parameters and its MACs under
PyTorch's flop counter in counts.csv, and fails if `describe` gives others. `speed CONFIG` times a
decode step in fp32 on the CPU, in turns. Needs torch and transformers; nothing is downloaded.
"""

import argparse
import csv
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import torch
import transformers
from torch.utils.flop_counter import FlopCounterMode

BATCH, LENGTH = 2, 24
SIZES = {
    "vocab_size": 320,
    "hidden_size": 128,
    "intermediate_size": 192,
    "num_hidden_layers": 3,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "pad_token_id": 0,
    "bos_token_id": 1,
    "eos_token_id": 2,
    "dtype": "bfloat16",
}
LATENT = {
    "num_key_value_heads": 4,
    "kv_lora_rank": 64,
    "qk_nope_head_dim": 32,
    "qk_rope_head_dim": 16,
    "v_head_dim": 32,
    "n_routed_experts": 8,
    "num_experts_per_tok": 2,
    "moe_intermediate_size": 64,
    "first_k_dense_replace": 1,
}
FAMILIES: dict[str, dict[str, Any]] = {
    "llama": {"attention_bias": True, "mlp_bias": True},
    "mistral": {"head_dim": 64, "sliding_window": 16},
    "mixtral": {"num_local_experts": 4},
    "qwen2": {"use_sliding_window": True, "sliding_window": 16, "max_window_layers": 1},
    "qwen3": {"head_dim": 64, "tie_word_embeddings": True},
    "qwen3_moe": {"num_experts": 16, "moe_intermediate_size": 64, "mlp_only_layers": [0]},
    "gemma2": {"head_dim": 64, "sliding_window": 16},
    "gemma3_text": {"head_dim": 64, "sliding_window": 16, "num_hidden_layers": 7},
    "phi3": {"partial_rotary_factor": 0.75},
    "deepseek_v2": {**LATENT, "q_lora_rank": None},
    "deepseek_v3": {**LATENT, "q_lora_rank": 96, "n_group": 2, "topk_group": 1},
    "gpt_oss": {"num_local_experts": 8, "sliding_window": 16},
}


def eager_model(config: Any) -> Any:
    return transformers.AutoModelForCausalLM.from_config(
        config, attn_implementation="eager", experts_implementation="eager", dtype=torch.float32
    ).eval()


def counted_step(model: Any, tokens: int, cache: Any) -> tuple[int, Any]:
    """An engine looks the rotary embedding's angles up, so their product does not count."""
    with FlopCounterMode(display=False) as counter:
        result = model(
            torch.randint(3, 300, (BATCH, tokens)), past_key_values=cache, logits_to_keep=1
        )
    by_module = counter.get_flop_counts()
    angles = sum(
        sum(ops.values()) for name, ops in by_module.items() if name.endswith("rotary_emb")
    )
    return (counter.get_total_flops() - angles) // 2, result.past_key_values


def our_totals(program: str, config: Path, phase: str) -> dict[str, Any]:
    command = [program, "describe", str(config), "--format=json", f"--batch={BATCH}"]
    command += [f"--set=phase={phase}", f"--set=length={LENGTH}"]
    if "kv_lora_rank" in config.read_text():
        command.append("--set=absorb=false")  # transformers expands the whole cache at each step
    return dict(json.loads(subprocess.check_output(command))["totals"])


def check_counts(program: str, folder: Path) -> bool:
    folder.mkdir(parents=True, exist_ok=True)
    rows, right = [], 0
    for family, sizes in FAMILIES.items():
        config = transformers.AutoConfig.for_model(family, **{**SIZES, **sizes})
        file = folder / f"{family}.json"
        file.write_text(json.dumps(json.loads(config.to_json_string())) + "\n")
        model = eager_model(config)
        prefill, cache = counted_step(model, LENGTH, None)
        theirs = [model.num_parameters(), prefill, counted_step(model, 1, cache)[0]]
        first, later = (our_totals(program, file, phase) for phase in ("prefill", "decode"))
        ours = [first["params"], first["macs"], later["macs"]]
        print(f"{family:12} {theirs}", "are equal" if ours == theirs else f"but we have {ours}")
        rows.append([family, *theirs])
        right += ours == theirs
    with (folder / "counts.csv").open("w", newline="") as table:
        header = ["family", "params", "prefill_macs", "decode_macs"]
        csv.writer(table, lineterminator="\n").writerows([header, *rows])
    return right == len(rows)


def check_speed(program: str, file: Path, length: int = 512, rounds: int = 5) -> bool:
    model = eager_model(transformers.AutoConfig.from_pretrained(file))
    cache = model(torch.randint(3, 300, (1, length)), logits_to_keep=1).past_key_values
    command = [program, "--network", str(file), "--device=cpu", "--dtype=fp32", "--counters=off"]
    command += ["--set=phase=decode", f"--set=length={length}", "--benchmark_format=json"]

    def their_step() -> float:
        start = time.perf_counter()
        model(torch.tensor([[5]]), past_key_values=cache)
        seconds = time.perf_counter() - start
        cache.crop(-1)
        return seconds

    ratios = []
    for _ in range(rounds):
        theirs = statistics.median(their_step() for _ in range(15))
        rows = json.loads(subprocess.check_output(command))["benchmarks"]
        ours = 1e-9 * sum(row["real_time"] * row["layer"].get("calls", 1) for row in rows)
        print(f"transformers {1e3 * theirs:.1f} ms, our layers {1e3 * ours:.1f} ms")
        ratios.append(theirs / ours)
    print(f"transformers takes {statistics.median(ratios):.2f} times as long.")
    return bool(statistics.median(ratios) >= 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["counts", "speed"])
    parser.add_argument("path", type=Path)
    parser.add_argument("--program", default=str(Path(__file__).parent.parent / "layer_bench"))
    options = parser.parse_args()
    with torch.no_grad():
        check = check_counts if options.what == "counts" else check_speed
        sys.exit(0 if check(options.program, options.path) else 1)


if __name__ == "__main__":
    main()
