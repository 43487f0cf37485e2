#include "importers/foreign_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "support/text.h"
#include "support/text_file.h"

namespace layer_bench {
namespace {

struct ForeignFile {
  std::string_view extensions;
  std::string_view marks;  // in its first bytes: any of those between '|', all of those between '&'
  std::string_view what;
  std::string_view advice;
};

constexpr auto kGiveOnnx = "Export the model to ONNX, and give that file to --network";
constexpr auto kGiveTrace =
    "Give the model's ONNX file or a trace of torch.profiler's to --network, or list its shapes in "
    "a CSV file";

constexpr auto kForeignFiles = std::to_array<ForeignFile>({
    {".xlsx .xlsm .xls .ods .numbers", "PK\x03\x04&xl/|PK\x03\x04&opendocument.spreadsheet",
     "a workbook",
     "Save its sheet as CSV; --network reads a table of shapes, and `report` one of times"},
    {".pt .pth .ckpt", "PK\x03\x04&.pkl", "a PyTorch checkpoint",
     "Give the model's ONNX file, from torch.onnx.export, or a trace, from torch.profiler"},
    {".safetensors .gguf .h5 .keras .tflite .engine .plan", "", "a model in another tool's format",
     kGiveOnnx},
    {".ncu-rep",
     "==PROF==|Kernel Name&Process ID|Kernel Name&Metric Name|Section: GPU Speed Of Light",
     "a profile of Nsight Compute's", kGiveTrace},
    {".nsys-rep .qdrep", "", "a profile of Nsight Systems'", kGiveTrace},
    {"", R"("cat"&"Session"&model_run|"cat"&"Session"&model_loading|"cat"&"Node"&_kernel_time)",
     "a profile of ONNX Runtime's", "Give the ONNX file itself to --network, or to `profile`"},
    {"", "dnn_verbose,|dnnl_verbose,", "a log of oneDNN's",
     "Copy its problem descriptors, such as mb1_ic3oc64_ih224oh112kh7sh2ph3, to a file for "
     "--network"},
    {"", "I! CuDNN (v|I! cuBLAS (v|][cublasLt][|MIOpenDriver|[TRT]|TensorRT.trtexec",
     "a library's log", kGiveTrace},
    {"", "\nbackbone:&\nhead:", "a model of Ultralytics'",
     "Run `yolo export format=onnx`, and give that file to --network"},
});

bool has_marks(const std::string& head, std::string_view marks) {
  return std::ranges::any_of(parts_of(marks, '|'), [&](const std::string& group) {
    return std::ranges::all_of(parts_of(group, '&'), [&](const std::string& mark) {
      return head.find(mark) != std::string::npos;
    });
  });
}

}  // namespace

void refuse_foreign_file(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return;
  const std::string extension = lower_case(std::filesystem::path(path).extension());
  const std::string head = "\n" + std::string(TextStream(path).next_piece());
  for (const auto& [extensions, marks, what, advice] : kForeignFiles) {
    if (std::ranges::count(parts_of(extensions, ' '), extension) != 0 || has_marks(head, marks)) {
      throw InputError(
          fmt::format("{} is {}, which layer_bench does not read. {}", path, what, advice));
    }
  }
}

void refuse_unless_yaml(const std::string& path, const std::string& what) {
  const std::string extension = lower_case(std::filesystem::path(path).extension());
  if (extension.empty() || extension == ".yaml" || extension == ".yml") return;
  throw InputError(fmt::format(
      "{} is not {}, which is a YAML file; --network and `report` read other kinds", path, what));
}

}  // namespace layer_bench
