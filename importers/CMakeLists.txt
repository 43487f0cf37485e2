file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX /libonnx/)
add_library(layer_bench_importers STATIC ${sources})
optimize_lightly(layer_bench_importers)
target_link_libraries(layer_bench_importers
  PUBLIC layer_bench_benchmarks PRIVATE nlohmann_json::nlohmann_json yaml-cpp::yaml-cpp)

if(LAYER_BENCH_ONNX)
  find_package(ONNX 1.18 CONFIG QUIET)
  if(NOT ONNX_FOUND)
    message(FATAL_ERROR "libonnx 1.18 or later was not found; -DLAYER_BENCH_ONNX=OFF builds without it")
  endif()
  add_library(layer_bench_onnx MODULE onnx/libonnx/module.cpp onnx/libonnx/tensors.cpp)
  target_link_libraries(layer_bench_onnx
    PRIVATE layer_bench_layers ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf)
  add_dependencies(layer_bench_backends layer_bench_onnx)
endif()
