# DeepSeek V2: latent attention, shared experts, and a plain MLP in the first layers.
format: 1
extends: mixtral
config:
  num_key_value_heads: $num_attention_heads
  rms_norm_eps: 1e-6
  attention_bias: false
  mlp_bias: false
  q_lora_rank: 1536
  kv_lora_rank: 512
  qk_nope_head_dim: 128
  qk_rope_head_dim: 64
  v_head_dim: 128
  n_routed_experts: 64
  n_shared_experts: 2
  num_experts_per_tok: ~
  moe_intermediate_size: ~
  first_k_dense_replace: 0
  moe_layer_freq: 1
  index_topk: 0
params:
  # Whether a decode step attends to the latents themselves. If not, it expands the whole cache.
  absorb: true
  sliding_window: 0
  key_heads: $heads
  qk_depth: $qk_nope_head_dim + $qk_rope_head_dim
  query_rank: $q_lora_rank + (1 - min($q_lora_rank, 1)) * $heads * $qk_depth
  experts: $n_routed_experts
  expert_width: $moe_intermediate_size
  shared_width: $n_shared_experts * $moe_intermediate_size
  expert_layers: max($num_hidden_layers - $first_k_dense_replace, 0)
choices:
  phase:
    prefill: {tokens: $length, keys: $length, decodes: false}
    decode: {tokens: 1, keys: $length + 1, decodes: true}
refuse:
  - {if: $index_topk, text: the sparse attention of index_topk is not modelled}
  - {if: $moe_layer_freq - 1, text: a moe_layer_freq of $moe_layer_freq is not modelled}
  - {if: $attention_bias, unless: $q_lora_rank, text: attention_bias is not modelled without a q_lora_rank}

blocks:
  Attention:
    inputs: [x, residual]
    params: {window: 0, kept: $keys}
    layers:
      - {name: qkv, op: dense, channels: $query_rank + $kv_lora_rank + $qk_rope_head_dim, bias: $attention_bias, weights: $attention_weights, group_size: $group_size}
      - {name: parts, op: split, axis: -1, parts: [$query_rank, $kv_lora_rank, $qk_rope_head_dim]}
      - {name: latent_norm, op: rms_norm, from: parts.1, epsilon: $rms_norm_eps}
      - {name: key_rotary, op: rotary, from: parts.2, interleaved: true}
      - {name: queries, op: reshape, from: parts.0, shape: [$batch, $tokens, -1]}
      - {name: query_norm, op: rms_norm, epsilon: $rms_norm_eps, if: $q_lora_rank}
      - {name: query_up, op: dense, channels: $heads * $qk_depth, weights: $attention_weights, group_size: $group_size, if: $q_lora_rank}
      - {name: query_rotary, op: rotary, heads: $heads, depth: $qk_rope_head_dim, interleaved: true}
      - {block: Expanded, unless: $absorb * $decodes}
      - {block: Absorbed, if: $absorb * $decodes}
      - {name: by_token, op: reshape, shape: [$batch, $tokens, -1]}
      - {name: out, op: dense, channels: $hidden_size, bias: $attention_bias, weights: $attention_weights, group_size: $group_size}
      - {block: AddNorm, from: [out, residual]}
  # Each head's keys and values are made from the latents.
  Expanded:
    inputs: [q]
    scoped: false
    cache:
      latents: [$batch, $keys, $kv_lora_rank]
      turned_keys: [$batch * $keys, 1, $qk_rope_head_dim]
    layers:
      - {name: by_head, op: reshape, shape: [$batch, $heads, $tokens, -1]}
      - {name: kv_up, op: dense, from: latents, channels: $heads * ($qk_nope_head_dim + $v_head_dim), weights: $attention_weights, group_size: $group_size}
      - {name: kv_by_head, op: reshape, shape: [$batch * $keys, $heads, -1]}
      - {name: kv, op: split, axis: -1, parts: [$qk_nope_head_dim, $v_head_dim]}
      - {name: spread, op: expand, from: turned_keys, shape: [1, $heads, 1]}
      - {name: join, op: concat, from: [kv.0, spread], axis: -1}
      - {name: all_keys, op: reshape, shape: [$batch, $heads, $keys, -1]}
      - {name: all_values, op: reshape, from: kv.1, shape: [$batch, $heads, $keys, -1]}
      - {name: attend, op: attention, from: [by_head, all_keys, all_values], causal: true, align: end}
  # The weights that would make the keys and the values go to the queries and the results instead.
  Absorbed:
    inputs: [q]
    scoped: false
    cache:
      latents: [$batch, 1, $keys, $kv_lora_rank + $qk_rope_head_dim]
    weights:
      key_weights: [$heads, $qk_nope_head_dim, $kv_lora_rank]
      value_weights: [$heads, $kv_lora_rank, $v_head_dim]
    layers:
      - {name: by_head, op: reshape, shape: [$heads, $batch, -1]}
      - {name: halves, op: split, axis: -1, parts: [$qk_nope_head_dim, $qk_rope_head_dim]}
      - {name: to_latent, op: matmul, from: [halves.0, key_weights]}
      - {name: join, op: concat, from: [to_latent, halves.1], axis: -1}
      - {name: latent_queries, op: reshape, shape: [$batch, $heads, 1, -1]}
      - {name: attend, op: attention, from: [latent_queries, latents], value_depth: $kv_lora_rank, causal: true, align: end, page_size: $page_size}
      - {name: results, op: reshape, shape: [$heads, $batch, -1]}
      - {name: from_latent, op: matmul, from: [results, value_weights]}
