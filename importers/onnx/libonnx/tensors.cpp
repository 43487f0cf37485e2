#include "importers/onnx/libonnx/tensors.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "support/errors.h"
#include "support/input_files.h"

namespace layer_bench::onnx {
namespace {

namespace fs = std::filesystem;

std::string external_field(const ::onnx::TensorProto& proto, const std::string& key) {
  for (const auto& entry : proto.external_data()) {
    if (entry.key() == key) return entry.value();
  }
  return "";
}

// Links count for where they lead.
bool lies_in(const fs::path& folder, const fs::path& file) {
  std::error_code error;
  const fs::path relative = fs::relative(file, folder, error);
  return !error && !relative.empty() && *relative.begin() != "..";
}

std::string read_part(const fs::path& file, std::int64_t offset, std::int64_t size) {
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored)) return "";
  std::string bytes(size, '\0');
  return std::ifstream(file, std::ios::binary).seekg(offset).read(bytes.data(), size) ? bytes : "";
}

// A type of under 32 bits has its bits in `int32_data`.
std::string bytes_of_fields(const ::onnx::TensorProto& proto, std::int64_t width) {
  std::string bytes;
  const auto add = [&](const auto& field) {
    for (const auto& value : field) {
      bytes.append(reinterpret_cast<const char*>(&value),
                   std::min<std::size_t>(width, sizeof value));
    }
  };
  add(proto.float_data());
  add(proto.double_data());
  add(proto.int32_data());
  add(proto.int64_data());
  return bytes;
}

std::vector<double> decoded(Type type, DType dtype, const std::string& bytes) {
  std::vector<double> values(bytes.size() / bytes_per_element(dtype));
  decode(dtype, reinterpret_cast<const std::byte*>(bytes.data()), values);
  for (double& value : values) {
    if (type == Type::kUint8 && value < 0) value += 256;
    if (type == Type::kInt64) value = within_exact(value);
  }
  return values;
}

}  // namespace

Tensor TensorReader::read(const ::onnx::TensorProto& proto) {
  const Shape shape(proto.dims().begin(), proto.dims().end());
  if (std::ranges::any_of(shape, [](std::int64_t size) { return size < 0; })) {
    throw InputError("the tensor '" + proto.name() + "' has a size below 0");
  }
  Tensor tensor{.name = proto.name(), .type = static_cast<Type>(proto.data_type()), .shape = shape};
  const std::optional<DType> dtype = dtype_for(tensor.type);
  const std::string location = external_field(proto, "location");
  if (!location.empty()) note_input_file(folder / location);
  if (!dtype || product(shape) > most_values) return tensor;

  const std::int64_t size = checked_multiply(product(shape), bytes_per_element(*dtype));
  std::string bytes =
      proto.has_raw_data() ? proto.raw_data() : bytes_of_fields(proto, bytes_per_element(*dtype));
  if (proto.data_location() == ::onnx::TensorProto::EXTERNAL) {
    if (!lies_in(folder, folder / location)) {
      refused_paths.push_back(location);
      return tensor;
    }
    const std::int64_t offset = std::strtoll(external_field(proto, "offset").c_str(), nullptr, 10);
    bytes = read_part(folder / location, offset, size);
  }
  if (std::ssize(bytes) == size) tensor.values = decoded(tensor.type, *dtype, bytes);
  return tensor;
}

bool write_tensor(const Tensor& tensor, ::onnx::TensorProto& proto) {
  const std::optional<DType> dtype = dtype_for(tensor.type);
  if (!tensor.values || !tensor.shape || !dtype || is_8_bit(*dtype)) return false;
  proto.set_name(tensor.name);
  proto.set_data_type(static_cast<int>(tensor.type));
  proto.mutable_dims()->Assign(tensor.shape->begin(), tensor.shape->end());
  std::string& bytes = *proto.mutable_raw_data();
  bytes.resize(tensor.values->size() * bytes_per_element(*dtype));
  encode(*dtype, *tensor.values, reinterpret_cast<std::byte*>(bytes.data()));
  return true;
}

}  // namespace layer_bench::onnx
