# DeepSeek V3 and R1: V2 with a sigmoid in its router. The layers that predict further tokens are no
# part of the model's own step.
format: 1
extends: deepseek_v2
config:
  n_routed_experts: 256
  n_shared_experts: 1
  num_experts_per_tok: 8
  first_k_dense_replace: 3
params:
  mlp_bias: false
  sigmoid_router: true
