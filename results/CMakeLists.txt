add_library(layer_bench_results STATIC
  baseline.cpp case_time.cpp console_writer.cpp csv.cpp csv_writer.cpp figures.cpp history.cpp
  json.cpp json_reader.cpp json_writer.cpp network_tables.cpp probes.cpp progress_bar.cpp run.cpp
  run_reader.cpp sqlite.cpp stored_file.cpp summary.cpp table.cpp totals.cpp traits.cpp)
# Before CMake 4.3 the target has another name.
if(NOT TARGET SQLite3::SQLite3)
  add_library(SQLite3::SQLite3 ALIAS SQLite::SQLite3)
endif()
target_link_libraries(layer_bench_results
  PUBLIC layer_bench_layers PRIVATE nlohmann_json::nlohmann_json SQLite3::SQLite3 ZLIB::ZLIB)
