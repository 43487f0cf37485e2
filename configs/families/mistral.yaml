# Mistral: Llama with no biases, and with any window in every layer.
format: 1
extends: llama
config:
  sliding_window: 4096
params:
  attention_bias: false
  mlp_bias: false
  sliding_attention_layers: min($sliding_window, 1) * $num_hidden_layers
