# gpt-oss: Mixtral with biases, sinks, a clipped activation, and a window in every other layer.
format: 1
extends: mixtral
config:
  head_dim: 64
  attention_bias: true
  sliding_window: 128
  num_local_experts: 128
  num_experts_per_tok: 4
  swiglu_limit: 7
params:
  hidden_act: silu
  # Engines pad a rank's share to whole groups of mxfp4.
  rank_width: ($expert_width + 32 * $ranks - 1) / (32 * $ranks) * 32
  sinks: true
  expert_bias: true
  sliding_attention_layers: ($num_hidden_layers + 1) / 2
