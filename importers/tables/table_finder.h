#pragma once

#include <string>
#include <vector>

#include "importers/tables/published_table.h"

namespace layer_bench {

struct TitledTable {
  PublishedTable table;
  std::string title;  // the one that it was given, or else its kind
};

// Every table in the text. Pages of one table are joined, and the variants in one of ours parted.
std::vector<TitledTable> find_tables(SourceText text);

}  // namespace layer_bench
