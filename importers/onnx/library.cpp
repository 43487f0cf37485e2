#include "importers/onnx/library.h"

#include "layers/modules.h"
#include "support/errors.h"

namespace layer_bench::onnx {

const Library& library() {
  try {
    static const Library* const loaded = load_function<decltype(layer_bench_onnx_library)>(
        module_path("onnx"), "layer_bench_onnx_library")();
    return *loaded;
  } catch (const std::runtime_error& error) {
    throw InputError(std::string("this build cannot read ONNX: ") + error.what());
  }
}

}  // namespace layer_bench::onnx
