#include <algorithm>

#include "analysis/checkup.h"
#include "benchmarks/runner/serving.h"
#include "cli/commands.h"
#include "importers/shipped_files.h"
#include "layers/device_loader.h"
#include "layers/gpu_file.h"
#include "layers/modules.h"
#include "results/io/outputs.h"
#include "results/table.h"

namespace layer_bench {
namespace {

ExitStatus print_checkup(const DoctorOptions& options, std::ostream& out) {
  const auto format = parse_enum<TableFormat>(options.format);
  if (!gpu_ordinal(options.device)) {
    throw InputError("doctor's --device must be cuda or cuda:N, not '" + options.device + "'");
  }
  const DeviceDescription planning_target = load_gpu("h100");
  const auto device_file =
      Outputs(options.forces).claim_if_given("--save-device", options.device_file, device_kind());
  if (!options.cudnn.empty()) preload_cudnn(options.cudnn);

  const auto [diagnoses, gpu] = check_machine(options.device, planning_target);
  Table table{.columns = {"part", "status", "detail"}};
  for (const auto& [part, health, detail] : diagnoses) {
    table.rows.push_back({{"part", part}, {"status", name_of(health)}, {"detail", detail}});
  }
  print_table(out, table, format);
  if (device_file) {
    if (!gpu) {
      say("--save-device: there is no GPU to describe");
      return kBadInput;
    }
    device_file->write(gpu_yaml(*gpu, "Read from the card by layer_bench doctor."));
  }
  return std::ranges::count(diagnoses, Health::kBroken, &Diagnosis::health) == 0 ? kFine : kFailure;
}

}  // namespace

ExitStatus doctor_command(const DoctorOptions& options) {
  return run_in_worker(options.command, options.is_worker,
                       [&](std::ostream& out) { return print_checkup(options, out); });
}

}  // namespace layer_bench
