file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
set(checks measure/output_check.cpp measure/seeded_inputs.cpp)
list(TRANSFORM checks PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
list(REMOVE_ITEM sources ${checks})
add_library(layer_bench_benchmarks STATIC ${sources} $<TARGET_OBJECTS:layer_bench_checks>)
optimize_lightly(layer_bench_benchmarks)
target_compile_definitions(layer_bench_benchmarks PRIVATE LAYER_BENCH_VERSION="${PROJECT_VERSION}")
target_link_libraries(layer_bench_benchmarks
  PUBLIC layer_bench_counters layer_bench_kernel layer_bench_results
  PRIVATE benchmark::benchmark OpenMP::OpenMP_CXX)

# These go over whole tensors. The reference must get the very values that the kernel got, however
# each loop is compiled.
add_library(layer_bench_checks OBJECT ${checks})
target_compile_options(layer_bench_checks PRIVATE -ffp-contract=off)
target_link_libraries(layer_bench_checks PRIVATE layer_bench_layers OpenMP::OpenMP_CXX)
