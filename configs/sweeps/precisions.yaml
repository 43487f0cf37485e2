# The default networks' convolutions in every precision. --network chooses others.
format: 1
op: conv
dtype: [fp64, fp32, tf32, fp16, bf16, fp8, int8]
