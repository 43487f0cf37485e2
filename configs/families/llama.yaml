# Llama, as a serving engine launches it. The other families extend this one, and
# docs/language_models.md says how.
format: 1
config:
  vocab_size: ~
  hidden_size: ~
  intermediate_size: ~
  num_hidden_layers: ~
  num_attention_heads: ~
  num_key_value_heads: $num_attention_heads
  head_dim: $hidden_size / $num_attention_heads
  hidden_act: silu
  rms_norm_eps: 1e-6
  attention_bias: false
  mlp_bias: false
  tie_word_embeddings: false
  is_causal: true
params:
  phase: prefill
  length: 512
  tensor_parallel: 1
  page_size: 0
  ranks: max($tensor_parallel, 1)
  heads: $num_attention_heads / $ranks
  key_heads: max($num_key_value_heads / $ranks, 1)
  vocabulary: ($vocab_size + $ranks - 1) / $ranks
  # From the config's quantization_config.
  attention_weights: native
  mlp_weights: native
  shared_weights: native
  expert_weights: native
  group_size: 0
  # What other families change.
  sliding_attention_layers: 0
  sliding_window: 0
  qkv_bias: $attention_bias
  qk_norm: false
  rotated: $head_dim
  sinks: false
  attn_logit_softcapping: 0
  final_logit_softcapping: 0
  post_norms: false
  scales_embedding: false
choices:
  phase:
    prefill: {tokens: $length, keys: $length}
    decode: {tokens: 1, keys: $length + 1}
  hidden_act:
    silu: {activation: silu}
    swish: {activation: silu}
    gelu: {activation: gelu}
    gelu_new: {activation: gelu_tanh}
    gelu_pytorch_tanh: {activation: gelu_tanh}
refuse:
  - {unless: "max($tensor_parallel, 0)", text: tensor_parallel must be at least 1}
  - {if: "$length % 1 + min($length, 0)", text: length must be a whole number of tokens}
  - {unless: $tokens, text: a prefill needs a length of at least 1}
  - {unless: $head_dim, text: head_dim must be above 0}
  - {unless: $is_causal, text: "is_causal: false is not modelled"}
  - {if: $num_attention_heads % $ranks, text: tensor_parallel must divide the $num_attention_heads heads}
  - {if: "min($num_key_value_heads % $ranks, $ranks % $num_key_value_heads)", text: tensor_parallel must divide the $num_key_value_heads heads of keys or be a multiple of them}
remarks:
  - {if: $tensor_parallel - 1, text: "This is one of $tensor_parallel ranks, and their communication is left out."}
tokens: $batch * $tokens
inputs:
  ids: [$batch, $tokens]
weights:
  table: [$vocabulary, $hidden_size]

# Each of Attention and Mlp ends with the norm that comes before the next, and passes on the residual.
blocks:
  AddNorm:
    inputs: [x, residual]
    scoped: false
    layers:
      - {name: post_norm, op: rms_norm, epsilon: $rms_norm_eps, if: $post_norms}
      - {name: norm, op: add_rms_norm, from: [post_norm, residual], epsilon: $rms_norm_eps, if: $post_norms}
      - {name: norm, op: add_rms_norm, from: [x, residual], epsilon: $rms_norm_eps, unless: $post_norms}
  Attention:
    inputs: [x, residual]
    params: {window: 0, kept: $keys}
    cache:
      cached_keys: [$batch, $key_heads, $kept, $head_dim]
      cached_values: [$batch, $key_heads, $kept, $head_dim]
    layers:
      - {name: qkv, op: dense, channels: ($heads + 2 * $key_heads) * $head_dim, bias: $qkv_bias, weights: $attention_weights, group_size: $group_size}
      - {name: rotary, op: rotary, heads: $heads, key_heads: $key_heads, depth: $rotated, norm: $qk_norm, epsilon: $rms_norm_eps}
      - {name: attend, op: attention, from: [rotary.0, cached_keys, cached_values], causal: true, align: end, window: $window, softcap: $attn_logit_softcapping, sinks: $sinks, page_size: $page_size}
      # An engine's attention writes each token's heads side by side, so no transpose runs.
      - {name: by_token, op: reshape, shape: [$batch, $tokens, -1]}
      - {name: out, op: dense, channels: $hidden_size, bias: $attention_bias, weights: $attention_weights, group_size: $group_size}
      - {block: AddNorm, from: [out, residual]}
  Gated:
    params: {width: ~, format: $mlp_weights}
    scoped: false
    layers:
      - {name: gate_up, op: dense, channels: 2 * (($width + $ranks - 1) / $ranks), bias: $mlp_bias, weights: $format, group_size: $group_size}
      - {name: gated, op: gated, activation: $activation}
      - {name: down, op: dense, channels: $hidden_size, bias: $mlp_bias, weights: $format, group_size: $group_size}
  Mlp:
    inputs: [x, residual]
    layers:
      - {name: result, block: Gated, width: $intermediate_size}
      - {block: AddNorm, from: [result, residual]}
  Embedding:
    layers:
      - {name: lookup, op: gather, from: [table, ids]}
      - {name: scale, op: mul, scalar: 2, if: $scales_embedding}
  Head:
    inputs: [x, residual]
    layers:
      - {name: last_token, op: slice, axis: 1, begin: -1, if: $tokens - 1}
      - {name: logits, op: dense, channels: $vocabulary, weights: none, tied: $tie_word_embeddings}
      - {name: cap, op: tanh, if: $final_logit_softcapping}

layers:
  - {name: embedding, block: Embedding}
  - {name: first_norm, op: rms_norm, epsilon: $rms_norm_eps}
  - {name: attention, block: Attention, from: [first_norm, embedding], calls: $num_hidden_layers - $sliding_attention_layers}
  - {name: sliding_attention, block: Attention, calls: $sliding_attention_layers, window: $sliding_window, kept: "min($keys, $sliding_window + $tokens - 1)"}
  - {name: mlp, block: Mlp, calls: $num_hidden_layers}
  - {name: head, block: Head}
