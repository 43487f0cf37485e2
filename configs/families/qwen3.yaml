# Qwen3: Qwen2 with a norm of each query and each key, and with Llama's biases.
format: 1
extends: qwen2
config:
  head_dim: 128
  attention_bias: false
params:
  qkv_bias: $attention_bias
  qk_norm: true
