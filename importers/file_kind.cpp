#include "importers/file_kind.h"

#include <filesystem>

#include "importers/configs/model_config.h"
#include "importers/networks/shape_list.h"
#include "importers/networks/shape_table.h"
#include "support/text.h"
#include "support/text_file.h"

namespace layer_bench {
namespace {

namespace fs = std::filesystem;

// Before PyTorch 1.8, a trace was a bare list.
bool starts_as_trace(std::string_view head) {
  const std::size_t start = head.find_first_not_of(" \t\r\n");
  if (start == std::string_view::npos) return false;
  return (head[start] == '{' && head.find("\"traceEvents\"") != std::string_view::npos) ||
         (head[start] == '[' && head.find("\"ph\"") != std::string_view::npos);
}

}  // namespace

FileKind kind_of_file(const std::string& path) {
  constexpr char kFirstFieldOfModel = '\x08';
  const std::string extension = lower_case(fs::path(path).extension());
  std::error_code ignored;
  if (extension == ".onnx") return FileKind::kOnnx;
  if (extension.ends_with("ml") || !fs::is_regular_file(path, ignored)) return FileKind::kOther;
  const std::string head(TextStream(path).next_piece());
  if (head.starts_with(kFirstFieldOfModel)) return FileKind::kOnnx;
  if (starts_as_trace(head)) return FileKind::kTrace;
  if (configs::starts_as_config(head)) return FileKind::kConfig;
  if (head.starts_with('{')) return FileKind::kOther;
  const std::string text = read_text_file(path);
  if (is_shape_table(text)) return FileKind::kShapeTable;
  return is_shape_list(text) ? FileKind::kShapeList : FileKind::kOther;
}

std::string file_meant_by(const std::string& path) {
  std::error_code ignored;
  const fs::path config = fs::path(path) / "config.json";
  return fs::is_regular_file(config, ignored) ? config.string() : path;
}

std::string stem_of(const std::string& path) {
  const fs::path file = path;
  return (file.extension() == ".gz" ? file.stem() : file).stem();
}

}  // namespace layer_bench
