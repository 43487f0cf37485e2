find_package(dnnl 3.9 CONFIG QUIET)
if(NOT dnnl_FOUND)
  message(FATAL_ERROR "oneDNN 3.9 or later was not found; -DLAYER_BENCH_CPU=OFF builds without it")
endif()

find_package(hwy 1.2 CONFIG REQUIRED)

# What needs no oneDNN is a library of its own, which tests link.
file(GLOB kernels CONFIGURE_DEPENDS kernels/*.cpp)
add_library(layer_bench_host STATIC cache_evictor.cpp host_buffer.cpp thread_team.cpp ${kernels})
# Each instruction set compiles the kernels once more, and those between these gain nothing.
target_compile_definitions(layer_bench_host PRIVATE
  "HWY_DISABLED_TARGETS=~(HWY_AVX3|HWY_AVX2|HWY_SSE2|HWY_NEON_WITHOUT_AES|HWY_EMU128|HWY_SCALAR)")
# Without these, comparisons and roots do not vectorise.
target_compile_options(layer_bench_host PRIVATE -fno-math-errno -fno-trapping-math)
# What is inlined into a timed kernel must not depend on the files beside it.
set_property(TARGET layer_bench_host PROPERTY UNITY_BUILD OFF)
target_link_libraries(layer_bench_host PUBLIC layer_bench_layers OpenMP::OpenMP_CXX PRIVATE hwy::hwy)

add_library(layer_bench_cpu_planner STATIC cpu_planner.cpp descriptors.cpp primitives.cpp
  recurrent.cpp)
target_link_libraries(layer_bench_cpu_planner PUBLIC layer_bench_host DNNL::dnnl)

add_library(layer_bench_cpu MODULE cpu_device.cpp)
target_link_libraries(layer_bench_cpu PRIVATE layer_bench_cpu_planner)
add_dependencies(layer_bench_backends layer_bench_cpu)
