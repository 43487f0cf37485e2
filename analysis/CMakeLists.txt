add_library(layer_bench_analysis STATIC checkup.cpp plan.cpp)
target_link_libraries(layer_bench_analysis PUBLIC layer_bench_benchmarks PRIVATE OpenMP::OpenMP_CXX)
