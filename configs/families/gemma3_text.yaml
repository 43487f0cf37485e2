# Gemma 3: Gemma 2 with norms of its queries and keys in place of caps, and with more windows. Its
# configs leave out the sizes that are at their defaults.
format: 1
extends: gemma2
config:
  vocab_size: 262208
  num_attention_heads: 8
  num_key_value_heads: 4
  attn_logit_softcapping: 0
  final_logit_softcapping: 0
  sliding_window_pattern: 6
params:
  qk_norm: true
  sliding_attention_layers: $num_hidden_layers - $num_hidden_layers / $sliding_window_pattern
