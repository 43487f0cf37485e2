#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "analysis/verifier.h"
#include "cli/commands.h"
#include "results/table.h"
#include "support/terminal.h"

namespace layer_bench {

ExitStatus verify_command(const VerifyOptions& options) {
  using Status = Verification::Status;
  const auto format = parse_enum<TableFormat>(options.format);
  if (options.run.is_worker) return serve_checks(options.run, options.folders);
  const auto [device, results] = verify_in_worker(options.run);
  const auto count = [&](Status status) {
    return std::ranges::count(results, status, &Verification::status);
  };

  Table table{.columns = {"name", "status", "engine", "message"},
              .about = {{"device", device},
                        {"passed", count(Status::kPassed)},
                        {"failed", count(Status::kFailed)},
                        {"unsupported", count(Status::kUnsupported)}},
              .caption = fmt::format("On {}: {} passed, {} failed, {} unsupported.", device,
                                     count(Status::kPassed), count(Status::kFailed),
                                     count(Status::kUnsupported))};
  for (const Verification& each : results) {
    table.rows.push_back({{"name", each.name},
                          {"status", name_of(each.status)},
                          {"engine", join(each.engines, "+")},
                          {"message", each.message}});
  }
  print_table(std::cout, table, format);
  if (count(Status::kPassed) + count(Status::kFailed) == 0) say("error: nothing could be checked");
  return count(Status::kFailed) > 0 || count(Status::kPassed) == 0 ? kFailure : kFine;
}

}  // namespace layer_bench
