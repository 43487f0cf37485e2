#include "benchmarks/runner/run_settings.h"

#include <fmt/format.h>

#include "support/compression.h"

namespace layer_bench {

std::string digest_of(std::span<const Case> cases) {
  std::uint32_t sum = 0;
  for (const Case& each : cases) {
    const std::string line = fmt::format("{} {} {} {}\n", each.name, each.work_key(),
                                         each.layer->calls, join(each.variant_names, " "));
    sum = checksum(line, sum);
  }
  return fmt::format("{}, {:08x}", counted(std::ssize(cases), "case"), sum);
}

Record run_settings_of(const Record& context) {
  const Value all = context;
  Record settings = all["settings"].fields();
  append(settings, {{"device", all["device"]["name"]},
                    {"instruction_set", all["device"]["instruction_set"]},
                    {"shards", all["shard"]["count"]}});
  for (const char* key :
       {"threads", "dry_run", "counter_plugins", "layer_bench_version", "commit"}) {
    settings.emplace_back(key, all[key]);
  }
  append(settings, all["versions"].fields());
  append(settings, all["environment"].fields());
  std::erase_if(settings, [](const auto& field) { return field.second.is_unknown(); });
  return settings;
}

}  // namespace layer_bench
