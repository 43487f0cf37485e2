add_library(layer_bench_results STATIC
  console_writer.cpp csv.cpp csv_writer.cpp figures.cpp json.cpp json_writer.cpp network_tables.cpp
  progress_bar.cpp run.cpp table.cpp totals.cpp)
target_link_libraries(layer_bench_results
  PUBLIC layer_bench_layers PRIVATE nlohmann_json::nlohmann_json)
