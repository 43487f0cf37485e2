# Run with -P. Writes OUTPUT, a C++ file that holds WEB/page.html with the styles and scripts of PARTS in it.
file(READ ${WEB}/page.html page)
set(css "")
set(js "")
foreach(name IN LISTS PARTS)
  file(READ ${WEB}/${name} part)
  # The modules become one, so they have no need to import each other.
  string(REGEX REPLACE "import {[^}]*} from \"[^\"]*\";\n" "" part "${part}")
  string(REGEX MATCH "[a-z]+$" language ${name})
  string(APPEND ${language} "${part}")
endforeach()
string(REPLACE "/*STYLE*/" "${css}" page "${page}")
string(REPLACE "/*SCRIPT*/" "${js}" page "${page}")
file(WRITE ${OUTPUT} "#include \"results/report/page.h\"

std::string_view layer_bench::page_template() {
  return R\"page(${page})page\";
}
")
