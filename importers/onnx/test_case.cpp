#include "importers/onnx/test_case.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "benchmarks/measure/output_check.h"
#include "importers/onnx/converter.h"
#include "importers/onnx/library.h"

namespace layer_bench::onnx {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t kMostValues = std::int64_t{1} << 31;

std::vector<Tensor> read_tensors(const fs::path& folder, const char* stem,
                                 std::span<const Declaration> declared) {
  std::vector<Tensor> tensors;
  for (const Declaration& each : declared) {
    const std::optional<DType> dtype = dtype_for(each.type);
    if (!dtype || (is_8_bit(*dtype) && each.type != Type::kBool)) {
      throw Unsupported(fmt::format("'{}' is of a type that is not verified here", each.name));
    }
    const fs::path file = folder / fmt::format("{}_{}.pb", stem, tensors.size());
    Tensor& tensor = tensors.emplace_back(library().read_tensor(file));
    if (!tensor.values) throw InputError(file.string() + ": it lacks values for its shape");
    if (tensor.type != each.type) throw InputError(file.string() + ": its type is not the model's");
    tensor.name = each.name;
  }
  const fs::path further = folder / fmt::format("{}_{}.pb", stem, tensors.size());
  if (fs::exists(further)) throw InputError(further.string() + ": the model has no such " + stem);
  return tensors;
}

class Execution {
 public:
  Execution(const Program& program, Device& device, LayoutChoice layout, Verification& record) {
    for (const Step& step : program.steps) {
      if (!step.op->why_missing().empty()) throw Unsupported(step.op->why_missing());
    }
    if (!program.why_inexact.empty()) throw Unsupported(program.why_inexact);
    for (const Step& step : program.steps) {
      std::vector<std::vector<double>> inputs;
      for (const Flows* flows : {&step.inputs, &step.parameters}) {
        for (const Flow& flow : *flows) inputs.push_back(values_of(flow));
      }
      results_.push_back(run_on_values(device, *step.op,
                                       step.is_row_major ? LayoutChoice::kNchw : layout, inputs,
                                       record.engines));
    }
  }

  const std::vector<double>& values_of(const Flow& flow) const {
    if (flow.step) return results_.at(*flow.step).at(flow.output);
    if (flow.values) return *flow.values;
    throw Unsupported(
        fmt::format("the constant '{}' is absent, or made by an op that is not here", flow.name));
  }

 private:
  std::vector<std::vector<std::vector<double>>> results_;
};

// With the tolerances of ONNX's own runner.
void compare(const Tensor& expected, const Shape& shape, const std::vector<double>& values) {
  constexpr double kRelative = 1e-3;
  constexpr double kAbsolute = 1e-7;
  if (expected.shape != shape || !expected.values) {
    throw WrongOutput(fmt::format("'{}' is {}, but should be {}", expected.name,
                                  Value(shape).text(), Value(expected.shape).text()));
  }
  const double relative = expected.type == Type::kBfloat16 ? 0x1p-6 : kRelative;
  const bool is_whole = is_integer(dtype_for(expected.type).value_or(DType::kFp32));
  for (std::int64_t i = 0; const double right : *expected.values) {
    const double value = values.at(i++);
    const double allowed =
        is_whole || std::isinf(right) ? 0 : kAbsolute + (relative * std::abs(right));
    if (value == right || std::abs(value - right) <= allowed ||
        (std::isnan(value) && std::isnan(right))) {
      continue;
    }
    throw WrongOutput(fmt::format("'{}' at {} is {:.9g}, but should be {:.9g}", expected.name,
                                  Value(index_at(i - 1, shape)).text(), value, right));
  }
}

void run_data_set(const Model& model, const fs::path& folder, Device& device, LayoutChoice layout,
                  Verification& record) {
  Flows inputs;
  for (const Tensor& tensor : read_tensors(folder, "input", model.graph.inputs)) {
    inputs.emplace_back(Flow{tensor}).is_image = true;
  }
  const std::vector<Tensor> outputs = read_tensors(folder, "output", model.graph.outputs);
  const Program program = convert({.model = model, .most_values = kMostValues}, inputs,
                                  [](const Declaration& /*tensor*/) { return std::nullopt; });
  const Execution execution(program, device, layout, record);
  for (const Tensor& expected : outputs) {
    const auto found = program.flows.find(expected.name);
    if (found == program.flows.end()) {
      throw InputError("nothing makes the output '" + expected.name + "'");
    }
    compare(expected, found->second.sizes(), execution.values_of(found->second));
  }
}

}  // namespace

std::vector<std::string> find_tests(const std::string& folder) {
  std::error_code error;
  if (!fs::is_directory(folder, error)) {
    throw InputError(folder +
                     " is no folder; verify takes ONNX's test folders, or --network NAME|FILE");
  }
  std::vector<std::string> tests;
  for (const auto& entry :
       fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
    const bool is_link_to_test =
        entry.is_symlink() && fs::exists(entry.path() / "model.onnx", error);
    if (entry.path().filename() == "model.onnx") tests.push_back(entry.path().parent_path());
    if (is_link_to_test) tests.push_back(entry.path());
  }
  if (tests.empty()) throw InputError(folder + " holds no model.onnx, nor does any folder in it");
  std::ranges::sort(tests);
  return tests;
}

std::string name_of_test(const std::string& folder) {
  return fs::absolute(folder + "/").lexically_normal().parent_path().filename();
}

Verification run_test(const std::string& folder, Device& device, LayoutChoice layout) {
  return verify(name_of_test(folder), [&](Verification& record) {
    const Model model = library().read_model(fs::path(folder) / "model.onnx", kMostValues);
    int sets = 0;
    for (const auto& entry : fs::directory_iterator(folder)) {
      if (!entry.path().filename().string().starts_with("test_data_set")) continue;
      run_data_set(model, entry.path(), device, layout, record);
      ++sets;
    }
    if (sets == 0) throw InputError(folder + " holds no test_data_set_0");
  });
}

}  // namespace layer_bench::onnx
