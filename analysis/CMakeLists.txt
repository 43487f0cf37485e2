file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(layer_bench_analysis STATIC ${sources})
optimize_lightly(layer_bench_analysis)
target_link_libraries(layer_bench_analysis PUBLIC layer_bench_importers PRIVATE OpenMP::OpenMP_CXX)
