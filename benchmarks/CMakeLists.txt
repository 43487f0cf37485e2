file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(layer_bench_benchmarks STATIC ${sources})
target_compile_definitions(layer_bench_benchmarks PRIVATE LAYER_BENCH_VERSION="${PROJECT_VERSION}")
target_link_libraries(layer_bench_benchmarks
  PUBLIC layer_bench_counters layer_bench_kernel layer_bench_results
  PRIVATE benchmark::benchmark OpenMP::OpenMP_CXX)

# The reference must get the very values that the kernel got, however each loop is compiled.
set_source_files_properties(measure/seeded_inputs.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
