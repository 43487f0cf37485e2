# What needs no GPU, so that tests can link it.
add_library(layer_bench_cupti_host STATIC
  activity_records.cpp failure.cpp metric_config.cpp metric_recipe.cpp)
target_link_libraries(layer_bench_cupti_host PUBLIC layer_bench_layers CUDA::cupti)

add_library(layer_bench_cupti MODULE
  cupti_plugin.cpp hardware_counters.cpp kernel_trace.cpp range_profiler.cpp raw_records.cpp)
target_link_libraries(layer_bench_cupti PRIVATE layer_bench_cupti_host)
add_dependencies(layer_bench_backends layer_bench_cupti)
