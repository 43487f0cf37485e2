#include "importers/onnx/libonnx/tensors.h"

#include <google/protobuf/io/zero_copy_stream_impl.h>
#include <google/protobuf/wire_format_lite.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "layers/element_at.h"
#include "support/errors.h"
#include "support/input_files.h"

namespace layer_bench::onnx {
namespace {

namespace fs = std::filesystem;
namespace io = google::protobuf::io;

constexpr std::int64_t kMostWholeNumbers = 1
                                           << 24;  // in one tensor, each of which becomes a double

// Keys of a tensor's external data, for bytes that were left in the model's own file.
constexpr auto kOwnOffset = "layer_bench.offset";
constexpr auto kOwnLength = "layer_bench.length";

// Parses a message up to the stream's limit. `take` reads each field of that number, given its
// size.
bool parse_with(io::CodedInputStream& in, google::protobuf::MessageLite& message, int number,
                const std::function<bool(int)>& take) {
  using Wire = google::protobuf::internal::WireFormatLite;
  std::string others;
  {
    io::StringOutputStream stream(&others);
    io::CodedOutputStream out(&stream);
    while (const std::uint32_t tag = in.ReadTag()) {
      int size = 0;
      const bool is_read = tag == Wire::MakeTag(number, Wire::WIRETYPE_LENGTH_DELIMITED)
                               ? in.ReadVarintSizeAsInt(&size) && take(size)
                               : Wire::SkipField(&in, tag, &out);
      if (!is_read) return false;
    }
  }
  return in.ConsumedEntireMessage() && message.MergeFromString(others);
}

bool parse_inner(io::CodedInputStream& in, int size, google::protobuf::MessageLite& message,
                 int number, const std::function<bool(int)>& take) {
  const std::int64_t end = std::int64_t{in.CurrentPosition()} + size;
  const io::CodedInputStream::Limit outer = in.PushLimit(size);
  const bool is_whole = parse_with(in, message, number, take) && in.CurrentPosition() == end;
  in.PopLimit(outer);
  return is_whole;
}

bool take_raw_data(io::CodedInputStream& in, int size, ::onnx::TensorProto& tensor) {
  constexpr int kMostKept = 1 << 16;
  if (size <= kMostKept) return in.ReadString(tensor.mutable_raw_data(), size);
  for (const auto& [key, number] :
       {std::pair(kOwnOffset, in.CurrentPosition()), {kOwnLength, size}}) {
    ::onnx::StringStringEntryProto& entry = *tensor.add_external_data();
    entry.set_key(key);
    entry.set_value(std::to_string(number));
  }
  return in.Skip(size);
}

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

struct FilePart {
  bool exists() const {
    std::error_code error;
    const auto length = static_cast<std::int64_t>(fs::file_size(file, error));
    return !error && offset >= 0 && size <= length - offset;
  }

  std::string read() const {
    std::string bytes(size, '\0');
    if (std::ifstream(file, std::ios::binary).seekg(offset).read(bytes.data(), size)) return bytes;
    throw InputError(file.string() + " was changed while its weights were read");
  }

  fs::path file;
  std::int64_t offset = 0;
  std::int64_t size = 0;
};

std::function<double(std::int64_t)> floats_in(DType dtype, std::string bytes) {
  const auto held = std::make_shared<const std::string>(std::move(bytes));
  const auto* first = reinterpret_cast<const std::byte*>(held->data());
  return [held, first, dtype](std::int64_t offset) { return element_at(dtype, first, offset); };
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
  const fs::path folder = file.parent_path();
  if (!location.empty()) note_input_file(folder / location);
  const bool is_large = product(shape) > most_values;
  if (!dtype || (is_large && most_values <= kMostValuesForShapes)) return tensor;

  const std::int64_t size = checked_multiply(product(shape), bytes_per_element(*dtype));
  const auto number = [&](const char* key) {
    return std::strtoll(external_field(proto, key).c_str(), nullptr, 10);
  };
  std::function<std::string()> read_bytes;
  const bool is_external = proto.data_location() == ::onnx::TensorProto::EXTERNAL;
  if (is_external && !lies_in(folder, folder / location)) {
    refused_paths.push_back(location);
    return tensor;
  }
  if (is_external || number(kOwnLength) > 0) {
    const FilePart part = is_external ? FilePart{folder / location, number("offset"), size}
                                      : FilePart{file, number(kOwnOffset), size};
    if (!part.exists() || (!is_external && number(kOwnLength) != size)) return tensor;
    read_bytes = [part] { return part.read(); };
  } else {
    const auto bytes = std::make_shared<const std::string>(
        proto.has_raw_data() ? proto.raw_data()
                             : bytes_of_fields(proto, bytes_per_element(*dtype)));
    if (std::ssize(*bytes) != size) return tensor;
    read_bytes = [bytes] { return *bytes; };
  }
  if (is_large && !is_integer(*dtype)) {
    tensor.load = [read_bytes, type = *dtype] { return floats_in(type, read_bytes()); };
  } else if (product(shape) <= kMostWholeNumbers || !is_large) {
    tensor.values = decoded(tensor.type, *dtype, read_bytes());
  }
  return tensor;
}

bool parse_without_weights(std::istream& stream, ::onnx::ModelProto& model) {
  io::IstreamInputStream bytes(&stream);
  io::CodedInputStream in(&bytes);
  const auto take_initializer = [&](int size) {
    ::onnx::TensorProto& tensor = *model.mutable_graph()->add_initializer();
    return parse_inner(in, size, tensor, ::onnx::TensorProto::kRawDataFieldNumber,
                       [&](int length) { return take_raw_data(in, length, tensor); });
  };
  return parse_with(in, model, ::onnx::ModelProto::kGraphFieldNumber, [&](int size) {
    return parse_inner(in, size, *model.mutable_graph(),
                       ::onnx::GraphProto::kInitializerFieldNumber, take_initializer);
  });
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
