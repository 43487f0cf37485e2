add_library(layer_bench_importers STATIC
  source_text.cpp
  networks/benchdnn_problem.cpp networks/imported_network.cpp networks/shape_list.cpp
  tables/doubts.cpp tables/published_run.cpp tables/spreadsheet.cpp tables/table_finder.cpp
  tables/torch_columns.cpp tables/torch_table.cpp tables/xsp_rows.cpp tables/xsp_table.cpp
  tables/yolo_table.cpp)
target_link_libraries(layer_bench_importers PUBLIC layer_bench_results PRIVATE yaml-cpp::yaml-cpp)
