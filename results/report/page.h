#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "results/table.h"

namespace layer_bench {

// One HTML file that needs nothing else. The script in web/ draws it from this data.
struct Page {
  void add_table(const std::string& name, const std::string& title, const Table& table);

  std::string html() const;

  std::string kind;  // "run", "comparison", "history" or "plan"
  std::string title;
  Record facts;
  std::vector<std::string> notes;
  Record details;  // what only pages of this kind have
  List tables;
};

// web/page.html with its style and script in it, as cmake/EmbedPage.cmake makes it.
std::string_view page_template();

}  // namespace layer_bench
