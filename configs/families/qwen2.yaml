# Qwen2 and Qwen2.5: Llama with biases on Q, K and V, and with any window in its later layers.
format: 1
extends: llama
config:
  num_key_value_heads: ~
  use_sliding_window: false
  sliding_window: 4096
  max_window_layers: 28
params:
  attention_bias: false
  qkv_bias: true
  mlp_bias: false
  sliding_attention_layers: $use_sliding_window * min($sliding_window, 1) * max($num_hidden_layers - $max_window_layers, 0)
