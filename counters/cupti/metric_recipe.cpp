#include "counters/cupti/metric_recipe.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <string_view>

#include "counters/metrics.h"

namespace layer_bench::cupti {
namespace {

using Weights = std::map<std::string, double>;

constexpr auto kDuration = "gpu__time_duration.sum";
constexpr auto kActiveWarps = "sm__warps_active.avg.pct_of_peak_sustained_active";

// Chips name the same thing differently, so every name is tried, and no chip has two for one thing.
Weights sums_of(const MetricCatalogue& chip, const Weights& candidates) {
  Weights weights;
  for (const auto& [base_name, weight] : candidates) {
    if (chip.has(base_name)) weights[base_name + ".sum"] = weight;
  }
  return weights;
}

Weights dram_bytes(const MetricCatalogue& chip, const std::string& direction) {
  return sums_of(chip, {{"dram__bytes_" + direction, 1}, {"dram__bytes_op_" + direction, 1}});
}

// `type` is the first letter of the instructions. Those for halves work on pairs, as do Blackwell's
// that end in 2.
Weights scalar_flops(const MetricCatalogue& chip, char type) {
  const double lanes = type == 'h' ? 2 : 1;
  Weights candidates;
  for (const auto& [operation, flops] : Weights{{"add", 1}, {"mul", 1}, {"fma", 2}}) {
    const auto stem = fmt::format("smsp__sass_thread_inst_executed_op_{}{}", type, operation);
    candidates[stem + "_pred_on"] = lanes * flops;
    candidates[stem + "2_pred_on"] = 2 * flops;
  }
  return sums_of(chip, candidates);
}

std::vector<std::string> tensor_sources(DType dtype) {
  std::vector<std::string> fp16{"fp16", "fp16_dst_fp16", "fp16_dst_fp32",
                                "fp16_bf16_tf32_dst_fp32"};
  switch (dtype) {
    case DType::kFp32:  // must read 0, or the layer ran as TF32
    case DType::kTf32:
      return {"tf32_dst_fp32"};
    case DType::kFp16:
      return fp16;
    case DType::kBf16:
      return {"bf16_dst_fp32"};
    case DType::kFp64:
      return {"fp64"};
    case DType::kInt8:
      return {"int8"};
    case DType::kInt32:
    case DType::kInt64:
      return {};
    case DType::kFp8:
      break;
  }
  // Hopper and the B200 widen fp8 to fp16 for their older matrix instruction.
  fp16.insert(fp16.end(), {"fp8", "fp8_dst_fp16", "fp8_dst_fp32", "fp4_fp6_fp8_dst_fp16",
                           "fp4_fp6_fp8_dst_fp32", "fp4_dst_fp32"});
  return fp16;
}

// These count a multiply-add as 2 already.
Weights tensor_flops(const MetricCatalogue& chip, DType dtype) {
  Weights candidates;
  for (const std::string& source : tensor_sources(dtype)) {
    candidates["sm__ops_path_tensor_src_" + source] = 1;
  }
  return sums_of(chip, candidates);
}

// These suffixes only say how a count is rolled up over the chip's units.
bool is_amount(std::string_view name) {
  return std::ranges::any_of(std::array{".sum", ".avg", ".min", ".max"},
                             [&](const char* suffix) { return name.ends_with(suffix); });
}

}  // namespace

double Formula::for_kernel(const MetricValues& kernel) const {
  double sum = 0;
  for (const auto& [name, weight] : weights) sum += weight * kernel.at(name);
  return sum;
}

double Formula::for_layer(const std::vector<MetricValues>& kernels) const {
  double sum = 0;
  double duration = 0;
  for (const MetricValues& kernel : kernels) {
    sum += for_kernel(kernel) * (is_amount ? 1 : kernel.at(kDuration));
    duration += kernel.at(kDuration);
  }
  return is_amount ? sum : sum / duration;
}

std::vector<std::string> Recipe::metric_names() const {
  std::set<std::string> names{kDuration};
  for (const Formula& formula : formulas) {
    for (const auto& [name, weight] : formula.weights) names.insert(name);
  }
  return {names.begin(), names.end()};
}

Recipe recipe_for(const MetricCatalogue& chip, DType dtype, const std::vector<LbMetric>& extras) {
  std::vector<Formula> formulas{{metrics::kFp32Flops, scalar_flops(chip, 'f')},
                                {metrics::kFp16Flops, scalar_flops(chip, 'h')},
                                {metrics::kFp64Flops, scalar_flops(chip, 'd')},
                                {metrics::kTensorFlops, tensor_flops(chip, dtype)}};
  Formula all_flops{metrics::kExecutedFlops};
  for (const Formula& part : formulas) {
    all_flops.weights.insert(part.weights.begin(), part.weights.end());
  }
  formulas.insert(formulas.end(), {all_flops,
                                   {metrics::kDramReadBytes, dram_bytes(chip, "read")},
                                   {metrics::kDramWriteBytes, dram_bytes(chip, "write")},
                                   {metrics::kOccupancy, {{kActiveWarps, 1}}, false}});
  for (const LbMetric& extra : extras) {
    formulas.push_back({extra, {{extra.name, 1}}, is_amount(extra.name)});
  }
  std::erase_if(formulas, [](const Formula& formula) { return formula.weights.empty(); });
  return {formulas};
}

}  // namespace layer_bench::cupti
