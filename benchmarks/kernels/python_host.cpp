#include "benchmarks/kernels/python_host.h"

#include <fmt/format.h>

#include <cstdlib>

#include "layers/modules.h"
#include "support/child_process.h"
#include "support/errors.h"

namespace layer_bench {
namespace {

struct PythonState {
  const PythonHost* host = nullptr;
  std::string why_absent = "only a worker runs Python";
};

PythonState& python_state() {
  static PythonState state;
  return state;
}

}  // namespace

void set_python_host(const PythonHost* host) { python_state().host = host; }

const PythonHost& python_host() {
  if (python_state().host == nullptr) throw InputError(python_state().why_absent);
  return *python_state().host;
}

// With -m, the files of the current folder would hide PyTorch's modules and ours.
void restart_in_python(const std::vector<std::string>& command) {
  constexpr auto kStart =
      "import sys; sys.path[:] = [sys.argv.pop(1), *filter(None, sys.path)]; "
      "from layer_bench_host.main import main; main()";
  if (python_state().host != nullptr) return;
  const char* chosen = std::getenv("LAYER_BENCH_PYTHON");
  const std::string python = chosen == nullptr || *chosen == '\0' ? "python3" : chosen;
  const std::filesystem::path library = module_path("main");
  std::vector<std::string> words{python, "-B", "-c", kStart, library.parent_path() / "python",
                                 library};
  words.insert(words.end(), command.begin(), command.end());
  python_state().why_absent = fmt::format(
      "cannot start {}: {}; LAYER_BENCH_PYTHON names the Python to use", python, become(words));
}

}  // namespace layer_bench
