add_library(layer_bench_counters STATIC
  derive.cpp plugin_set.cpp standard_plugins.cpp
  cpu/occupancy_plugin.cpp cpu/peak_probes.cpp cpu/probe_loops.cpp cpu/team_activity.cpp
  model/launch_plugin.cpp
  prediction/predictor.cpp prediction/time_model.cpp prediction/workload.cpp
  roofline/gpu_peaks.cpp roofline/peaks_cache.cpp roofline/roofline_plugin.cpp)
target_link_libraries(layer_bench_counters
  PUBLIC layer_bench_layers PRIVATE OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})

# oneDNN, which is loaded later, must find these in the program: see cpu/team_activity.cpp.
target_link_options(layer_bench_counters INTERFACE
  LINKER:--export-dynamic-symbol=GOMP_parallel LINKER:--export-dynamic-symbol=GOMP_barrier)

# Every build must run these loops at the same speed, since their times are stored.
set_source_files_properties(cpu/probe_loops.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;-falign-loops=64;-ffp-contract=fast;-fno-sanitize=all")

add_library(layer_bench_fitting MODULE EXCLUDE_FROM_ALL prediction/fitting.cpp)
target_link_libraries(layer_bench_fitting PRIVATE layer_bench_counters)
add_dependencies(layer_bench_fitting layer_bench)  # the launcher takes any build for the program's

if(TARGET CUDA::cupti)
  add_subdirectory(cupti)
elseif(LAYER_BENCH_CUDA)
  message(WARNING "The CUDA toolkit has no CUPTI, so a GPU's counters will be modelled")
endif()

# All that a plugin needs: the folder of counters/plugin.h.
add_library(layer_bench_plugin INTERFACE)
add_library(layer_bench::plugin ALIAS layer_bench_plugin)
set_property(TARGET layer_bench_plugin PROPERTY EXPORT_NAME plugin)
target_include_directories(layer_bench_plugin INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)

add_subdirectory(examples)
add_dependencies(layer_bench_backends layer_bench_nvml_energy)
