# Qwen3's mixtures: Mixtral with Qwen3's attention, and with a plain MLP in some layers.
format: 1
extends: mixtral
config:
  rms_norm_eps: 1e-6
  attention_bias: false
  use_sliding_window: false
  sliding_window: 4096
  num_local_experts: 128
  num_experts: $num_local_experts
  num_experts_per_tok: 8
  moe_intermediate_size: 768
  decoder_sparse_step: 1
  mlp_only_layers: 0
params:
  qk_norm: true
  sliding_attention_layers: $use_sliding_window * min($sliding_window, 1) * $num_hidden_layers
  experts: $num_experts
  expert_width: $moe_intermediate_size
  expert_layers: min($num_experts, 1) * ($num_hidden_layers / $decoder_sparse_step - $mlp_only_layers)
refuse:
  - {if: $mlp_only_layers * ($decoder_sparse_step - 1), text: mlp_only_layers is not modelled beside a decoder_sparse_step above 1}
