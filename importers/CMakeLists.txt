add_library(layer_bench_importers STATIC
  file_kind.cpp foreign_files.cpp source_text.cpp
  networks/benchdnn_problem.cpp networks/generalize.cpp networks/imported_network.cpp
  networks/shape_columns.cpp networks/shape_list.cpp networks/shape_table.cpp
  onnx/converter.cpp onnx/graph_reading.cpp onnx/input_sizes.cpp onnx/library.cpp
  onnx/network_writer.cpp onnx/node_names.cpp onnx/onnx_network.cpp onnx/program.cpp onnx/refit.cpp
  onnx/test_case.cpp onnx/translation.cpp
  onnx/nodes/constants.cpp onnx/nodes/copies.cpp onnx/nodes/maps.cpp onnx/nodes/norms.cpp
  onnx/nodes/products.cpp onnx/nodes/runtime_ops.cpp onnx/nodes/windows.cpp
  tables/doubts.cpp tables/published_run.cpp tables/spreadsheet.cpp tables/table_finder.cpp
  tables/torch_columns.cpp tables/torch_table.cpp tables/xsp_rows.cpp tables/xsp_table.cpp
  tables/yolo_table.cpp
  traces/arguments.cpp traces/call_tree.cpp traces/calls.cpp traces/events.cpp traces/operators.cpp
  traces/sketches.cpp traces/trace_network.cpp traces/trace_run.cpp)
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
