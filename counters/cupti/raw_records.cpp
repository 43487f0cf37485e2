#include "counters/cupti/raw_records.h"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <filesystem>

#include "counters/cupti/record_types.h"
#include "support/output_file.h"
#include "support/text.h"

namespace layer_bench::cupti {
namespace {

const char* records_folder() { return std::getenv("LAYER_BENCH_CUPTI_RECORDS"); }

// It may run inside CUPTI's callback, where nothing can be thrown.
void save(std::span<const std::uint8_t> bytes, const char* kind,
          const std::vector<std::string>& lines, const char* kind_of_lines) {
  static std::atomic<int> saved = 0;
  static std::atomic<bool> has_failed = false;
  if (has_failed) return;
  const auto stem = fmt::format("{}/{}.{:04}.", records_folder(), getpid(), saved++);
  try {
    std::filesystem::create_directories(records_folder());
    OutputFile(stem + kind).write({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    OutputFile(stem + kind_of_lines).write(join(lines, "\n") + "\n");
  } catch (const std::exception& error) {
    has_failed = true;
    fmt::println(stderr, "layer_bench: warning: LAYER_BENCH_CUPTI_RECORDS: {}", error.what());
  }
}

}  // namespace

void save_activity_records(std::span<std::uint8_t> buffer) {
  if (records_folder() == nullptr || buffer.empty()) return;
  std::vector<std::string> names;
  for_each_record(buffer, [&](const CUpti_Activity& record) {
    if (record.kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) return;
    const char* name = reinterpret_cast<const KernelRecord&>(record).name;
    names.emplace_back(name == nullptr ? "" : name);
  });
  save(buffer, "activity", names, "names");
}

void save_counter_image(std::span<const std::uint8_t> image, const std::string& chip,
                        const std::vector<std::string>& metrics) {
  if (records_folder() != nullptr) save(image, "counters", {chip, join(metrics, "\n")}, "metrics");
}

}  // namespace layer_bench::cupti
