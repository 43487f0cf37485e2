#include "benchmarks/measure/verification.h"

#include <algorithm>

#include "benchmarks/measure/bound_layer.h"

namespace layer_bench {
namespace {

using Values = std::vector<std::vector<double>>;

class ListedInputs final : public InputValues {
 public:
  explicit ListedInputs(const Values& values) : values_(values) {}
  double at(std::size_t input, std::int64_t offset) const override {
    return values_[input][offset];
  }

 private:
  const Values& values_;
};

void check_inputs(const Op& op, const Values& inputs) {
  const auto has_size = [](const auto& values, const TensorSpec& tensor) {
    return std::ssize(values) == tensor.elements();
  };
  if (!std::ranges::equal(inputs, op.inputs(), has_size)) {
    throw InputError(op.name() + " lacks some of its inputs");
  }
  if (const std::string fault = index_fault(op, ListedInputs(inputs)); !fault.empty()) {
    throw InputError(op.name() + ": " + fault);
  }
}

}  // namespace

Verification verify(const std::string& name, const std::function<void(Verification&)>& check) {
  Verification result{.name = name};
  try {
    check(result);
  } catch (const std::exception& error) {
    const bool is_unsupported = dynamic_cast<const Unsupported*>(&error) != nullptr;
    result.status =
        is_unsupported ? Verification::Status::kUnsupported : Verification::Status::kFailed;
    result.message = error.what();
  }
  return result;
}

Values run_on_values(Device& device, const Op& op, LayoutChoice layout, const Values& inputs,
                     std::vector<std::string>& engines) {
  check_inputs(op, inputs);
  if (op.is_view()) return {inputs.front()};
  const Candidate favourite = device.planner().favourite(op, layout);
  engines.push_back(favourite.engine());

  const auto write_input = [&](std::size_t input, Buffer& buffer) {
    std::vector<std::byte> bytes(op.inputs()[input].bytes());
    encode(op.inputs()[input].dtype, inputs[input], bytes.data());
    buffer.write(0, bytes);
  };
  Values outputs;
  const auto read_output = [&](std::size_t output, const Buffer& buffer) {
    const TensorSpec& tensor = op.outputs()[output];
    std::vector<std::byte> bytes(tensor.bytes());
    buffer.read(0, bytes);
    decode(tensor.dtype, bytes.data(), outputs.emplace_back(tensor.elements()));
  };
  const BoundLayer ran(device, op, favourite, {write_input, read_output});
  return outputs;
}

}  // namespace layer_bench
