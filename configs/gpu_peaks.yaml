# What one multiprocessor of each kind of NVIDIA GPU computes in a cycle: dense operations, on tensor
# cores where they serve the dtype, with fp16 and fp8 summed in fp32. A dtype that is absent has no
# roofline. The first entry that matches a GPU counts. docs/counters.md explains the keys.
format: 1
gpus:
  - compute_capability: 70
    per_cycle: {fp64: 64, fp32: 128, fp16: 1024}
    source: NVIDIA's V100 data sheet, with 7.8, 15.7 and 125 TFLOP/s from 80 multiprocessors at 1530 MHz

  - compute_capability: 75
    names: [GTX, T400, T600, T1000]
    per_cycle: {fp64: 4, fp32: 128}
    source: The T4's multiprocessor; NVIDIA lists no tensor cores for these cards
  - compute_capability: 75
    names: [GeForce]
    per_cycle: {fp64: 4, fp32: 128, fp16: 512, int8: 2048}
    source: NVIDIA's Turing whitepaper, in which GeForce cards sum fp16 in fp32 at half the rate
  - compute_capability: 75
    per_cycle: {fp64: 4, fp32: 128, fp16: 1024, int8: 2048}
    source: NVIDIA's T4 data sheet, with 8.1, 65 and 130 TFLOP/s from 40 multiprocessors at 1590 MHz

  - compute_capability: 80
    per_cycle: {fp64: 128, fp32: 128, tf32: 1024, fp16: 2048, bf16: 2048, int8: 4096}
    source: NVIDIA's A100 data sheet, with 19.5, 156, 312 and 624 TFLOP/s from 108 multiprocessors at 1410 MHz

  - compute_capability: 86
    names: [GeForce]
    per_cycle: {fp64: 4, fp32: 256, tf32: 256, fp16: 512, bf16: 512, int8: 2048}
    source: NVIDIA's GA102 whitepaper, for the RTX 3090
  - compute_capability: 86
    names: [A10G]
    per_cycle: {fp64: 4, fp32: 256, tf32: 256, fp16: 512, bf16: 512, int8: 1024}
    source: NVIDIA's A10G data sheet, with 35, 70 and 140 TFLOP/s from 80 multiprocessors at 1710 MHz
  - compute_capability: 86
    per_cycle: {fp64: 4, fp32: 256, tf32: 512, fp16: 1024, bf16: 1024, int8: 2048}
    source: NVIDIA's GA102 whitepaper, for the A40 and the RTX A6000

  - compute_capability: 87
    most_multiprocessors: 8
    per_cycle: {fp64: 4, fp32: 256, tf32: 1024, fp16: 2048, bf16: 2048, int8: 4096}
    memory_gb_per_second: 102.4
    source: The AGX Orin's multiprocessor, and NVIDIA's bandwidth for the Orin NX and the Orin Nano Super
  - compute_capability: 87
    per_cycle: {fp64: 4, fp32: 256, tf32: 1024, fp16: 2048, bf16: 2048, int8: 4096}
    memory_gb_per_second: 204.8
    source: NVIDIA's Jetson AGX Orin brief, with 5.3 TFLOP/s and 85 dense TOP/s from 16 multiprocessors at 1300 MHz

  - compute_capability: 89
    names: [GeForce]
    per_cycle: {fp64: 4, fp32: 256, tf32: 256, fp16: 512, bf16: 512, fp8: 1024, int8: 2048}
    source: NVIDIA's Ada whitepaper, with 82.6, 165, 330 and 661 TFLOP/s from the RTX 4090's 128 multiprocessors at 2520 MHz
  - compute_capability: 89
    names: [L20, L40]
    per_cycle: {fp64: 4, fp32: 256, tf32: 256, fp16: 512, bf16: 512, fp8: 1024, int8: 1024}
    source: NVIDIA's L40 data sheet, with 90.5, 181 and 362 TFLOP/s from 142 multiprocessors at 2490 MHz
  - compute_capability: 89
    per_cycle: {fp64: 4, fp32: 256, tf32: 512, fp16: 1024, bf16: 1024, fp8: 2048, int8: 2048}
    source: NVIDIA's L4 data sheet, with 30.3, 60, 121 and 242 TFLOP/s from 58 multiprocessors at 2040 MHz

  - compute_capability: 90
    names: [H20]
    per_cycle: {fp64: 4, fp32: 256, tf32: 512, fp16: 1024, bf16: 1024, fp8: 2048, int8: 2048}
    source: Second-hand reports of 74, 148 and 296 TFLOP/s from 78 multiprocessors, at the H100's tensor clock; fp64 is an estimate
  - compute_capability: 90
    per_cycle: {fp64: 256, fp32: 256, tf32: 2048, fp16: 4096, bf16: 4096, fp8: 8192, int8: 8192}
    source: NVIDIA's H100 data sheet, with 495, 989 and 1979 TFLOP/s from 132 multiprocessors at about 1830 MHz

  - compute_capability: 100
    per_cycle: {fp64: 128, fp32: 256, tf32: 4096, fp16: 8192, bf16: 8192, fp8: 16384, int8: 16384, fp4: 32768}
    source: OpenXLA's description of the B200; NVIDIA lists 9 dense PFLOP/s in fp4, twice those in fp8
  - compute_capability: 103
    per_cycle: {fp64: 4, fp32: 256, tf32: 4096, fp16: 8192, bf16: 8192, fp8: 16384, int8: 512, fp4: 49152}
    source: OpenXLA's description of the B300; for fp64 and int8, which that chip cuts, and for fp4, NVIDIA's HGX B300 figures

  - compute_capability: 110
    per_cycle: {fp32: 256, tf32: 4096, fp16: 8192, bf16: 8192, fp8: 16384, int8: 16384, fp4: 32768}
    memory_gb_per_second: 273
    source: NVIDIA's Jetson Thor figures, with 517 dense TFLOP/s in fp8 from 20 multiprocessors at 1575 MHz; the B200's ratios for the other types

  - compute_capability: 120
    names: [GeForce]
    per_cycle: {fp64: 4, fp32: 256, tf32: 256, fp16: 512, bf16: 512, fp8: 1024, int8: 2048, fp4: 4096}
    source: NVIDIA's RTX Blackwell whitepaper, with 104.8, 209.5, 419, 838 and 1676 TFLOP/s from the RTX 5090's 170 multiprocessors at 2407 MHz
  - compute_capability: 120
    per_cycle: {fp64: 4, fp32: 256, tf32: 512, fp16: 1024, bf16: 1024, fp8: 2048, int8: 2048, fp4: 4096}
    source: NVIDIA's RTX PRO Blackwell whitepaper, for the RTX PRO 6000
  - compute_capability: 121
    per_cycle: {fp64: 4, fp32: 256, tf32: 512, fp16: 1024, bf16: 1024, fp8: 2048, int8: 2048, fp4: 4096}
    memory_gb_per_second: 273
    source: NVIDIA's DGX Spark figures, with 1 PFLOP/s in sparse fp4 from the GB10's 48 multiprocessors; the RTX PRO 6000's ratios for the other types
