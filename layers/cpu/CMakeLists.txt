find_package(dnnl 3.9 CONFIG QUIET)
if(NOT dnnl_FOUND)
  message(FATAL_ERROR "oneDNN 3.9 or later was not found; -DLAYER_BENCH_CPU=OFF builds without it")
endif()

# What needs no oneDNN is a library of its own, which tests link.
add_library(layer_bench_host STATIC cache_evictor.cpp host_buffer.cpp thread_team.cpp
  kernels/convert.cpp kernels/copies.cpp kernels/l2_normalize.cpp kernels/map.cpp kernels/masking.cpp
  kernels/nms.cpp kernels/reduction.cpp kernels/resample.cpp kernels/transpose.cpp)
# Without these, comparisons and roots do not vectorise.
target_compile_options(layer_bench_host PRIVATE -fno-math-errno -fno-trapping-math)
# What is inlined into a timed kernel must not depend on the files beside it.
set_property(TARGET layer_bench_host PROPERTY UNITY_BUILD OFF)
target_link_libraries(layer_bench_host PUBLIC layer_bench_layers OpenMP::OpenMP_CXX)

add_library(layer_bench_cpu_planner STATIC cpu_planner.cpp descriptors.cpp primitives.cpp)
target_link_libraries(layer_bench_cpu_planner PUBLIC layer_bench_host DNNL::dnnl)

add_library(layer_bench_cpu MODULE cpu_device.cpp)
target_link_libraries(layer_bench_cpu PRIVATE layer_bench_cpu_planner)
add_dependencies(layer_bench_backends layer_bench_cpu)
