file(GLOB sources CONFIGURE_DEPENDS *.cpp)

# It becomes a part of the shared library of layers/, which the backends' modules link too.
add_library(layer_bench_support OBJECT ${sources})
target_include_directories(layer_bench_support PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(layer_bench_support
  PRIVATE fmt::fmt ICU::uc nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX ZLIB::ZLIB)
