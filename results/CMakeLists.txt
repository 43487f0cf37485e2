set(web ${CMAKE_CURRENT_SOURCE_DIR}/report/web)
# A script comes after those that it imports.
set(parts
  page.css figures.css table.css
  dom.js format.js data.js chart.js csv.js table.js bars.js summary.js details.js roofline.js
  advice.js breakdown.js sweep.js run.js comparison.js history.js main.js)
list(TRANSFORM parts PREPEND ${web}/ OUTPUT_VARIABLE part_files)
set(embedder ${PROJECT_SOURCE_DIR}/cmake/EmbedPage.cmake)
add_custom_command(OUTPUT page_assets.cpp
  COMMAND ${CMAKE_COMMAND} -DWEB=${web} "-DPARTS=${parts}" -DOUTPUT=page_assets.cpp -P ${embedder}
  DEPENDS ${web}/page.html ${part_files} ${embedder}
  VERBATIM)

add_library(layer_bench_results STATIC
  baseline.cpp case_time.cpp compression.cpp console_writer.cpp csv.cpp csv_writer.cpp end_to_end.cpp figures.cpp
  format_version.cpp history.cpp journal.cpp json.cpp json_reader.cpp json_writer.cpp network_tables.cpp probes.cpp
  progress_bar.cpp repeatable_command.cpp run.cpp run_reader.cpp sqlite.cpp
  summary.cpp table.cpp totals.cpp traits.cpp
  report/advice_table.cpp report/cells.cpp report/layer_tables.cpp report/legend.cpp report/model_table.cpp
  report/modules_table.cpp report/operators_table.cpp report/overview.cpp report/page.cpp
  report/printing.cpp report/report.cpp report/report_reader.cpp report/run_page.cpp
  report/summed_tables.cpp report/table_choice.cpp report/tables.cpp report/work.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/page_assets.cpp)
# Before CMake 4.3 the target has another name.
if(NOT TARGET SQLite3::SQLite3)
  add_library(SQLite3::SQLite3 ALIAS SQLite::SQLite3)
endif()
target_include_directories(layer_bench_results SYSTEM PRIVATE ${BOOST_INCLUDE_DIR})
target_link_libraries(layer_bench_results
  PUBLIC layer_bench_layers PRIVATE nlohmann_json::nlohmann_json SQLite3::SQLite3 ZLIB::ZLIB)
