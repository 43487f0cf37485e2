# Mistral: Llama with no biases, and with any window in every layer.
format: 1
extends: llama
config:
  num_key_value_heads: ~
  sliding_window: 4096
  interleaved_sliding_window: 0
params:
  attention_bias: false
  mlp_bias: false
  sliding_attention_layers: min($sliding_window, 1) * $num_hidden_layers
refuse:
  - {if: $interleaved_sliding_window, text: interleaved_sliding_window is not modelled}
