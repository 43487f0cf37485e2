#include "benchmarks/kernels/user_kernel.h"

#include <fmt/format.h>
#include <omp.h>

#include <fstream>
#include <sstream>

#include "benchmarks/kernels/kernel_call.h"
#include "layers/modules.h"
#include "support/compression.h"
#include "support/input_files.h"

namespace layer_bench {
namespace {

// PyTorch sets OpenMP's number of threads as it loads, and the library's kernels share that number.
class KeptThreadCount {
 public:
  KeptThreadCount() = default;
  KeptThreadCount(const KeptThreadCount&) = delete;
  KeptThreadCount& operator=(const KeptThreadCount&) = delete;
  ~KeptThreadCount() { omp_set_num_threads(count_); }

 private:
  int count_ = omp_get_max_threads();
};

bool is_kernel_name(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter >= 0x80 || letter == '_' || letter == '-' ||
           letter == '.';
  });
}

std::uint32_t checksum_of_file(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return checksum(bytes.view(), 0);
}

void expect_done(LbStatus status, const LbCall& call) {
  if (status == LB_OK) return;
  const std::string cause = call.message == nullptr ? "it gave no cause" : call.message;
  if (status == LB_DECLINED) throw Unsupported("the kernel declined: " + cause);
  throw std::runtime_error("the kernel failed: " + cause);
}

// Only the library knows whether the op's tensors are images, to which --layout applies.
bool is_offered_channels_last(const Op& op, LayoutChoice layout, const Device& device) {
  if (layout != LayoutChoice::kNhwc) return false;
  const Plan plan = device.planner().plan({.op = &op, .layout = layout});
  return plan.candidates.empty() ? op.input().shape.size() >= 4
                                 : plan.candidates.front().inputs.front().name == "nhwc";
}

}  // namespace

KernelSource KernelSource::parse(const std::string& word) {
  KernelSource source{.word = word, .file = word};
  const std::size_t equals = word.find('=');
  if (equals != std::string::npos && is_kernel_name(word.substr(0, equals))) {
    source.name = word.substr(0, equals);
    source.file = word.substr(equals + 1);
  }
  std::string usual_name = std::filesystem::path(source.file).stem();
  if (usual_name.starts_with("lib")) usual_name.erase(0, 3);
  const std::size_t colon = source.file.rfind(':');
  const std::string before = source.file.substr(0, colon);
  const bool is_torch = source.file == "torch";
  if (is_torch) {
    source.file.clear();
  } else if (before.ends_with(".py") || before.ends_with(".pickle")) {
    if (colon == std::string::npos || colon + 1 == source.file.size()) {
      throw InputError(
          fmt::format("--kernel {0} needs a function's name, as in {1}:FUNCTION", word, before));
    }
    usual_name = source.function = source.file.substr(colon + 1);
    source.file = before;
  }
  std::error_code ignored;
  if (!is_torch && !std::filesystem::is_regular_file(source.file, ignored)) {
    throw InputError(
        fmt::format("--kernel takes FILE.so, FILE.py:FUNCTION or torch, and there is no file '{}'",
                    source.file));
  }
  if (source.name.empty()) source.name = usual_name;
  if (!is_kernel_name(source.name)) {
    throw InputError(
        fmt::format("--kernel {0} needs a name of letters and digits, as in mine={0}", word));
  }
  return source;
}

UserKernel::UserKernel(KernelSource source) : source_(std::move(source)), key_(source_.name) {
  const KeptThreadCount kept;
  try {
    const char* failure = nullptr;
    std::string place = "torch";
    if (!source_.file.empty()) {
      note_input_file(source_.file);
      key_ += fmt::format(" {} {:08x}", source_.function, checksum_of_file(source_.file));
      place = std::filesystem::absolute(source_.file);
    }
    if (source_.is_python()) {
      failure = python_host().open((place + ":" + source_.function).c_str(), &functions_);
    } else {
      failure = load_function<decltype(layer_bench_open_kernel)>(
          place, "layer_bench_open_kernel")(&functions_);
    }
    if (failure != nullptr) throw InputError(failure);
    if (functions_.version < 1 || functions_.version > LB_KERNEL_VERSION) {
      throw InputError(fmt::format("it is for version {} of the interface, and this release has {}",
                                   functions_.version, LB_KERNEL_VERSION));
    }
    if (functions_.accept == nullptr || functions_.launch == nullptr) {
      throw InputError("it must give both `accept` and `launch`");
    }
  } catch (const std::runtime_error& error) {
    throw InputError(fmt::format("--kernel {}: {}", source_.word, error.what()));
  }
}

std::optional<Candidate> UserKernel::plan(const Op& op, LayoutChoice layout,
                                          const Device& device) const {
  if (op.is_view() || !op.why_missing().empty()) return std::nullopt;
  const KeptThreadCount kept;
  const bool is_offered = is_offered_channels_last(op, layout, device);
  KernelCall offer(op, device, is_offered, functions_.context);
  const LbStatus status = functions_.accept(offer.get());
  const LbCall& call = *offer.get();
  if (status == LB_DECLINED) {
    if (why_declined_.empty() && call.message != nullptr) why_declined_ = call.message;
    return std::nullopt;
  }
  expect_done(status, call);
  if (call.workspace_bytes < 0) {
    throw std::runtime_error("the kernel asks for a negative workspace");
  }
  const bool channels_last = call.channels_last != 0;
  if (channels_last != is_offered && layout != LayoutChoice::kAuto) return std::nullopt;

  Candidate candidate{.kernels = {source_.name},
                      .is_transform = call.is_transform != 0 && op.name().starts_with("conv"),
                      .workspace_bytes = call.workspace_bytes};
  const auto layout_of = [&](const TensorSpec& tensor) {
    return user_layout(op, tensor, channels_last);
  };
  std::ranges::transform(op.inputs(), std::back_inserter(candidate.inputs), layout_of);
  std::ranges::transform(op.outputs(), std::back_inserter(candidate.outputs), layout_of);
  return candidate;
}

UserLaunch UserKernel::set_up(const Op& op, const Candidate& candidate, const Device& device,
                              const Binding& binding) const {
  const KeptThreadCount kept;
  const auto operands = std::make_shared<KernelCall>(
      op, device, candidate.inputs.front().name == "nhwc", functions_.context);
  operands->bind(binding);
  operands->get()->workspace_bytes = candidate.workspace_bytes;
  operands->get()->is_transform = candidate.is_transform ? 1 : 0;
  if (functions_.set_up != nullptr) {
    expect_done(functions_.set_up(operands->get()), *operands->get());
  }
  const std::shared_ptr<LbCall> call(operands->get(),
                                     [operands, tear_down = functions_.tear_down](LbCall* done) {
                                       if (tear_down != nullptr) tear_down(done);
                                     });
  const auto calling = [&](LbStatus (*function)(LbCall*)) -> Kernel {
    return [call, function] { expect_done(function(call.get()), *call); };
  };
  UserLaunch launch;
  launch.launch = calling(functions_.launch);
  if (!source_.is_python()) return launch;

  launch.deliver = calling(python_host().deliver);
  launch.launch_nothing = calling(python_host().launch_nothing);
  launch.own_memory = [call] {
    std::vector<std::span<std::byte>> all;
    std::int64_t bytes = 0;
    while (void* start = python_host().own_memory(call.get(), all.size(), &bytes)) {
      all.emplace_back(static_cast<std::byte*>(start), bytes);
    }
    return all;
  };
  return launch;
}

}  // namespace layer_bench
