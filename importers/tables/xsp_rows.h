#pragma once

#include <vector>

#include "importers/tables/published_table.h"
#include "results/run.h"

namespace layer_bench {

// A row for each layer, with its kernels in it, and its times in microseconds; as yet with no
// names.
std::vector<Row> rows_of_xsp(const PublishedTable& table);

// What a reader of that table should know about the tool that made it.
std::vector<std::string> remarks_on_xsp(const std::vector<Row>& rows);

}  // namespace layer_bench
