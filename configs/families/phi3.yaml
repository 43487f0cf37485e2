# Phi-3 and Phi-4: Mistral with a rotary embedding that may turn only a part of each head.
format: 1
extends: mistral
config:
  num_key_value_heads: $num_attention_heads
  rms_norm_eps: 1e-5
  sliding_window: 0
  partial_rotary_factor: 1
params:
  rotated: $head_dim * $partial_rotary_factor
