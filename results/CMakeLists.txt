set(web ${CMAKE_CURRENT_SOURCE_DIR}/report/web)
# A script comes after those that it imports.
set(parts
  page.css figures.css table.css
  dom.js format.js data.js chart.js csv.js table.js bars.js summary.js details.js roofline.js
  advice.js breakdown.js sweep.js run.js comparison.js history.js plan.js main.js)
list(TRANSFORM parts PREPEND ${web}/ OUTPUT_VARIABLE part_files)
set(embedder ${PROJECT_SOURCE_DIR}/cmake/EmbedPage.cmake)
add_custom_command(OUTPUT page_assets.cpp
  COMMAND ${CMAKE_COMMAND} -DWEB=${web} "-DPARTS=${parts}" -DOUTPUT=page_assets.cpp -P ${embedder}
  DEPENDS ${web}/page.html ${part_files} ${embedder}
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(layer_bench_results STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/page_assets.cpp)
optimize_lightly(layer_bench_results)
# Before CMake 4.3 the target has another name.
if(NOT TARGET SQLite3::SQLite3)
  add_library(SQLite3::SQLite3 ALIAS SQLite::SQLite3)
endif()
target_link_libraries(layer_bench_results PUBLIC layer_bench_layers PRIVATE SQLite3::SQLite3)
