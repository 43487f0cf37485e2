file(GLOB flags CONFIGURE_DEPENDS flags/*.cpp)
add_library(layer_bench_flags OBJECT ${flags})
target_link_libraries(layer_bench_flags PRIVATE layer_bench_layers CLI11::CLI11)
optimize_lightly(layer_bench_flags)

# All but main, so that tests can link it.
file(GLOB commands CONFIGURE_DEPENDS commands/*.cpp)
add_library(layer_bench_cli STATIC ${commands})
optimize_lightly(layer_bench_cli)
target_link_libraries(layer_bench_cli PUBLIC layer_bench_analysis PRIVATE layer_bench_flags)
target_compile_definitions(layer_bench_cli PRIVATE LAYER_BENCH_VERSION="${PROJECT_VERSION}")

add_executable(layer_bench main.cpp)
target_link_libraries(layer_bench PRIVATE layer_bench_cli)
add_dependencies(layer_bench layer_bench_backends)

# The same program as a library, for a worker that runs inside Python.
add_library(layer_bench_main MODULE main_in_python.cpp)
target_link_libraries(layer_bench_main PRIVATE layer_bench_cli)
file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/python)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/python/layer_bench_host
  ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/python/layer_bench_host SYMBOLIC)
add_dependencies(layer_bench layer_bench_main)
