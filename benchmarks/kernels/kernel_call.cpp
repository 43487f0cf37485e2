#include "benchmarks/kernels/kernel_call.h"

#include "support/json.h"

namespace layer_bench {
namespace {

DLDataType dlpack_type_of(DType dtype) {
  DLDataTypeCode code = is_integer(dtype) ? kDLInt : kDLFloat;
  if (dtype == DType::kBf16) code = kDLBfloat;
  if (dtype == DType::kFp8) code = kDLFloat8_e4m3fn;
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * bytes_per_element(dtype)),
          1};
}

void add_numbers_in(const Value& value, std::vector<double>& numbers) {
  if (const bool* flag = value.as<bool>()) return numbers.push_back(*flag ? 1 : 0);
  if (const auto number = value.as_number()) numbers.push_back(*number);
  for (const Value& item : value.items()) add_numbers_in(item, numbers);
}

}  // namespace

Layout user_layout(const Op& op, const TensorSpec& tensor, bool channels_last) {
  const bool is_image = channels_last && tensor.shape.size() == op.input().shape.size();
  return is_image ? image_layout(tensor, true) : plain_layout(tensor);
}

KernelCall::KernelCall(const Op& op, const Device& device, bool channels_last, void* context) {
  const DeviceDescription& description = device.description();
  const auto describe = [&](const TensorSpec& tensor) {
    const bool is_nhwc = user_layout(op, tensor, channels_last).name == "nhwc";
    Shape& shape = sizes_.emplace_back(tensor.shape);
    Shape& strides =
        sizes_.emplace_back(is_nhwc ? channels_last_strides(shape) : row_major_strides(shape));
    return DLTensor{.device = {description.is_host() ? kDLCPU : kDLCUDA, description.gpu.ordinal},
                    .ndim = static_cast<std::int32_t>(shape.size()),
                    .dtype = dlpack_type_of(tensor.dtype),
                    .shape = shape.data(),
                    .strides = strides.data()};
  };
  std::ranges::transform(op.inputs(), std::back_inserter(inputs_), describe);
  std::ranges::transform(op.outputs(), std::back_inserter(outputs_), describe);
  for (const auto& [name, value] : op.attributes()) {
    std::vector<double>& numbers = numbers_.emplace_back();
    add_numbers_in(value, numbers);
    attributes_.push_back({keep(name), keep(to_json(value)), numbers.data(), numbers.size()});
  }
  call_ = {.version = LB_KERNEL_VERSION,
           .context = context,
           .op = keep(op.name()),
           .dtype = keep(name_of(op.dtype())),
           .attributes = attributes_.data(),
           .attribute_count = attributes_.size(),
           .inputs = inputs_.data(),
           .input_count = inputs_.size(),
           .outputs = outputs_.data(),
           .output_count = outputs_.size(),
           .threads = description.threads,
           .stream = device.stream(),
           .channels_last = channels_last ? 1 : 0};
}

// DLPack has no tensor that is only read.
void KernelCall::bind(const Binding& binding) {
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    inputs_[i].data = const_cast<void*>(binding.inputs[i]);
  }
  for (std::size_t i = 0; i < outputs_.size(); ++i) outputs_[i].data = binding.outputs[i];
  call_.workspace = binding.workspace;
}

}  // namespace layer_bench
