# Planning needs no GPU and no nvcc, so tests link it to kernels that run on the CPU.
add_library(layer_bench_cuda_planner STATIC
  cublas_gemm.cpp cuda_planner.cpp cudnn_attention.cpp cudnn_descriptor.cpp cudnn_engines.cpp
  cudnn_graphs.cpp cudnn_norms.cpp cudnn_products.cpp cudnn_recurrent.cpp gemm_problem.cpp
  narrow_products.cpp own_kernels.cpp target.cpp)
target_link_libraries(layer_bench_cuda_planner
  PUBLIC layer_bench_layers CUDA::cudart CUDA::cublasLt CUDNN::cudnn)

file(GLOB kernels CONFIGURE_DEPENDS kernels/*.cu)
add_library(layer_bench_cuda_kernels STATIC ${kernels})
# A batch of these would take minutes, on one core.
set_property(TARGET layer_bench_cuda_kernels PROPERTY UNITY_BUILD OFF)
target_link_libraries(layer_bench_cuda_kernels PUBLIC layer_bench_layers CUDA::cudart)

add_library(layer_bench_cuda MODULE
  cuda_device.cpp event_timer.cpp offline_planner.cpp stream_capture.cpp)
target_link_libraries(layer_bench_cuda PRIVATE layer_bench_cuda_planner layer_bench_cuda_kernels
  CUDA::nvtx3)
# cuDNN opens NVRTC by name, and drops its run-time engines in silence if that is not on its own path.
target_link_libraries(layer_bench_cuda PRIVATE CUDA::nvrtc)
target_link_options(layer_bench_cuda PRIVATE LINKER:--no-as-needed)
add_dependencies(layer_bench_backends layer_bench_cuda)
