#include "importers/network_sources.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "benchmarks/runner/messages.h"
#include "importers/configs/model_config.h"
#include "importers/file_kind.h"
#include "importers/foreign_files.h"
#include "importers/networks/shape_list.h"
#include "importers/networks/shape_table.h"
#include "importers/onnx/onnx_network.h"
#include "importers/piped_inputs.h"
#include "importers/traces/trace_network.h"
#include "support/terminal.h"
#include "support/text_file.h"

namespace layer_bench {
namespace {

constexpr auto kNetworksThatAreRead =
    "Those that are read are YAML with a list of layers, an ONNX model, a PyTorch trace, a "
    "language model's config.json, benchdnn's problems, and CSV whose header has op and input, or "
    "M, N and K, or DeepBench's W, H, C, N, K, "
    "S and R";

FileKind checked_kind(const std::string& path, const ReadingOptions& options) {
  const FileKind kind = kind_of_file(path);
  if (kind != FileKind::kOnnx && !options.input_shapes.empty()) {
    throw InputError("--input is for an ONNX model, and " + path +
                     " is none; a network file takes --set");
  }
  return kind;
}

bool wants_transposed(const std::vector<std::string>& ops) {
  return std::ranges::count(ops, "conv_transpose") != 0 && std::ranges::count(ops, "conv") == 0;
}

// A sweep reads a model once for each variant, but says each thing once.
void say_once(const std::string& origin, const std::string& note) {
  static std::set<std::string> said;
  const std::string line = on_one_line(origin + ": " + note);
  if (said.insert(line).second) say(line);
}

yaml::Node document_with_notes(const ImportedNetwork& network) {
  if (std::getenv(kRestartVariable) == nullptr) {
    for (const std::string& note : network.notes) say_once(network.origin, note);
  }
  return network.document();
}

bool has_layers(const yaml::Node& root) {
  return root.kind == yaml::Node::Kind::kMap &&
         std::ranges::any_of(root.children,
                             [](const auto& entry) { return lower_case(entry.key) == "layers"; });
}

// YAML's complaint would only mislead about a file that was never meant as YAML.
void refuse_unless_meant_as_yaml(const std::string& path) {
  refuse_foreign_file(path);
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return;
  const std::string head = lower_case(std::string(TextStream(path).next_piece()));
  if (head.find('\0') != std::string::npos) {
    throw InputError(path + " is binary, or UTF-16 with no byte order mark. " +
                     kNetworksThatAreRead);
  }
  const std::string extension = lower_case(std::filesystem::path(path).extension());
  if (extension == ".yaml" || extension == ".yml") return;
  if (head.find("\"benchmarks\"") != std::string::npos) {
    throw InputError(path + " is a run, which `report` and `compare` read, and no network");
  }
  if (head.find("layers:") != std::string::npos || head.find("\"layers\"") != std::string::npos) {
    return;
  }
  throw InputError(path + " is no network. " + kNetworksThatAreRead);
}

yaml::Node document_of_yaml(const std::string& path) {
  try {
    yaml::Node root = yaml::parse_file(path);
    if (!has_layers(root)) refuse_unless_meant_as_yaml(path);
    return root;
  } catch (const InputError&) {
    refuse_unless_meant_as_yaml(path);
    throw;
  }
}

NetworkSource source_of_model(const std::string& path,
                              const std::vector<std::string>& input_shapes) {
  const auto model = std::make_shared<const onnx::OnnxNetwork>(path, input_shapes);
  NetworkSource source{.root = {.kind = yaml::Node::Kind::kMap, .place = path},
                       .default_name = usable_name(std::filesystem::path(path).stem()),
                       .document_for = [model](const NetworkSettings& settings) {
                         return document_with_notes(model->exactly_at(settings));
                       }};
  source.values_for = [model, path](const NetworkSettings& settings) {
    try {
      return model->values_at(settings);
    } catch (const Unsupported& reason) {
      say_once(path, std::string("generated weights take the place of its own: ") + reason.what());
      return StoredValues();
    }
  };
  for (const std::string& shape : input_shapes) source.arguments.push_back("--input=" + shape);
  if (!input_shapes.empty()) source.params = {{"input", decoded(join(input_shapes, ","))}};
  return source;
}

}  // namespace

NetworkSource read_network_source(const std::string& path, const ReadingOptions& options) {
  keep_piped_input(path);
  const FileKind kind = checked_kind(path, options);
  if (kind == FileKind::kOnnx) return source_of_model(path, options.input_shapes);
  NetworkSource source{.root = kind == FileKind::kOther
                                   ? document_of_yaml(path)
                                   : document_with_notes(import_network(path, options, {})),
                       .default_name = decoded(std::filesystem::path(path).stem().string())};
  if (kind == FileKind::kShapeList && wants_transposed(options.ops)) {
    source.arguments.push_back("--op=" + join(options.ops, ","));
  }
  return source;
}

ImportedNetwork import_network(const std::string& path, const ReadingOptions& options,
                               const NetworkSettings& settings) {
  switch (checked_kind(path, options)) {
    case FileKind::kOnnx:
      return onnx::OnnxNetwork(path, options.input_shapes).generally_at(settings);
    case FileKind::kTrace:
      return explaining_foreign_file(path, [&] { return traces::read_network_of_trace(path); });
    case FileKind::kConfig:
      return configs::read_model_config(path, settings);
    case FileKind::kShapeList:
      return explaining_foreign_file(path, [&] {
        return read_shape_list(read_text_file(path), path, wants_transposed(options.ops));
      });
    case FileKind::kShapeTable:
      return read_shape_table(read_text_file(path), path);
    case FileKind::kOther:
      break;
  }
  TextStream(path).next_piece();  // says why, if it cannot be read
  refuse_foreign_file(path);
  throw InputError(path +
                   " is no ONNX model, PyTorch trace, model's config, table of shapes or list of "
                   "benchdnn's problems, and so " +
                   "makes no network; a table of times makes a run, with -o RUN.json");
}

}  // namespace layer_bench
