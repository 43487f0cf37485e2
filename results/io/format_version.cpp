#include "results/io/format_version.h"

#include <fmt/format.h>

#include "support/errors.h"

namespace layer_bench {

void expect_readable_format(const std::string& what, const Value& format, int newest) {
  const double number = format.as_number().value_or(0);
  if (number >= 1 && number <= newest) return;
  throw InputError(fmt::format("{} has {}, but this layer_bench reads format {}", what,
                               format.is_unknown() ? "no format" : "format " + format.text(),
                               newest));
}

}  // namespace layer_bench
