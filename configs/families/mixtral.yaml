# Mixtral: Mistral with experts in place of its MLP. The other mixtures extend this one.
format: 1
extends: mistral
config:
  rms_norm_eps: 1e-5
  sliding_window: 0
  num_local_experts: 8
  num_experts_per_tok: 2
params:
  experts: $num_local_experts
  # What other mixtures change.
  expert_layers: $num_hidden_layers
  expert_width: $intermediate_size
  rank_width: ($expert_width + $ranks - 1) / $ranks
  shared_width: 0
  expert_bias: false
  sigmoid_router: false
  swiglu_limit: 0

blocks:
  Shared:
    layers:
      - {block: Gated, width: $shared_width, format: $shared_weights}
  Experts:
    inputs: [x, residual]
    constants:
      order: [$batch * $tokens * $num_experts_per_tok]
    layers:
      - {name: rows, op: reshape, shape: [$batch * $tokens, -1]}
      - {name: router, op: dense, channels: $experts, bias: $expert_bias, weights: none}
      - {name: scores, op: softmax, unless: $sigmoid_router}
      - {name: scores, op: sigmoid, if: $sigmoid_router}
      - {name: top, op: topk, k: $num_experts_per_tok}
      - {name: shares, op: reshape, from: top.0, shape: [$batch * $tokens, -1, 1]}
      - {name: dispatch, op: gather, from: [rows, order]}
      - {name: expert_gate_up, op: grouped_dense, channels: 2 * $rank_width, experts: $experts, top_k: $num_experts_per_tok, bias: $expert_bias, weights: $expert_weights, group_size: $group_size}
      - {name: expert_gated, op: gated, activation: $activation, limit: $swiglu_limit}
      - {name: expert_down, op: grouped_dense, channels: $hidden_size, experts: $experts, top_k: $num_experts_per_tok, bias: $expert_bias, weights: $expert_weights, group_size: $group_size}
      - {name: by_token, op: reshape, shape: [$batch * $tokens, $num_experts_per_tok, -1]}
      - {name: weigh, op: mul, from: [by_token, shares]}
      - {name: combine, op: reduce_sum, axis: 1}
      - {name: routed, op: reshape, shape: $x}
      - {name: shared, block: Shared, from: x, if: $shared_width}
      - {name: both, op: add, from: [routed, shared], if: $shared_width}
      - {name: result, op: reshape, shape: $x}
      - {block: AddNorm, from: [result, residual]}

layers:
  - {name: embedding, block: Embedding}
  - {name: first_norm, op: rms_norm, epsilon: $rms_norm_eps}
  - {name: attention, block: Attention, from: [first_norm, embedding], calls: $num_hidden_layers - $sliding_attention_layers}
  - {name: sliding_attention, block: Attention, calls: $sliding_attention_layers, window: $sliding_window, kept: "min($keys, $sliding_window + $tokens - 1)"}
  - {name: mlp, block: Mlp, calls: $num_hidden_layers - $expert_layers}
  - {name: experts, block: Experts, calls: $expert_layers}
  - {name: head, block: Head}
