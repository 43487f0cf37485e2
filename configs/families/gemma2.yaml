# Gemma 2: a window in every other layer, a norm after each branch, and capped scores and logits.
format: 1
extends: llama
config:
  num_key_value_heads: ~
  head_dim: 256
  hidden_activation: gelu_pytorch_tanh
  tie_word_embeddings: true
  sliding_window: 4096
  attn_logit_softcapping: 50
  final_logit_softcapping: 30
  use_bidirectional_attention: false
params:
  hidden_act: $hidden_activation
  mlp_bias: false
  post_norms: true
  scales_embedding: true
  sliding_attention_layers: ($num_hidden_layers + 1) / 2
refuse:
  - {if: $use_bidirectional_attention, text: use_bidirectional_attention is not modelled}
