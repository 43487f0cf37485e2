#include "tests/support/fake_device.h"

#include <algorithm>

namespace layer_bench::testing {
namespace {

class HeapBuffer final : public Buffer {
 public:
  HeapBuffer(std::int64_t bytes, std::int64_t& live_bytes)
      : memory_(bytes), live_bytes_(live_bytes) {
    live_bytes_ += bytes;
  }
  HeapBuffer(const HeapBuffer&) = delete;
  HeapBuffer& operator=(const HeapBuffer&) = delete;
  ~HeapBuffer() override { live_bytes_ -= std::ssize(memory_); }

  void* data() const override { return memory_.data(); }
  std::int64_t bytes() const override { return std::ssize(memory_); }
  void write(std::int64_t offset, std::span<const std::byte> source) override {
    std::ranges::copy(source, memory_.begin() + offset);
  }
  void read(std::int64_t offset, std::span<std::byte> destination) const override {
    std::copy_n(memory_.begin() + offset, destination.size(), destination.begin());
  }
  void fill(std::byte value) override { std::ranges::fill(memory_, value); }

 private:
  mutable std::vector<std::byte> memory_;
  std::int64_t& live_bytes_;
};

class BoundValues final : public InputValues {
 public:
  BoundValues(const Op& op, const Binding& binding) : op_(op), binding_(binding) {}

  double at(std::size_t input, std::int64_t offset) const override {
    const DType dtype = op_.inputs()[input].dtype;
    const auto* start = static_cast<const std::byte*>(binding_.inputs[input]);
    double value = 0;
    decode(dtype, start + (offset * bytes_per_element(dtype)), {&value, 1});
    return value;
  }

 private:
  const Op& op_;
  const Binding& binding_;
};

std::vector<double> reference_output(const Op& op, const Binding& binding) {
  const BoundValues values(op, binding);
  std::vector<double> output(op.output().elements());
  for (std::int64_t i = 0; i < std::ssize(output); ++i) {
    output[i] = op.reference(values, 0, index_at(i, op.output().shape)).value;
  }
  return output;
}

}  // namespace

std::unique_ptr<Buffer> HeapDevice::allocate(std::int64_t bytes) {
  peak_bytes = std::max(peak_bytes, live_bytes + bytes);
  return std::make_unique<HeapBuffer>(bytes, live_bytes);
}

void HeapDevice::evict(std::span<const Buffer* const> buffers) {
  evicted_bytes = 0;
  for (const Buffer* buffer : buffers) evicted_bytes += buffer->bytes();
}

// A launch takes the device 1 ms and the host 2 us.
Stopwatch HeapDevice::stopwatch(const Kernel& /*kernel*/) {
  return [](std::int64_t launches, double /*phase*/) {
    const auto count = static_cast<double>(launches);
    return Timing{.device_seconds = count * 1e-3, .host_seconds = count * 2e-6};
  };
}

LapTimer HeapDevice::lap_timer(std::span<const Kernel> kernels) {
  return [this, kernels](double /*phase*/) {
    std::vector<Timing> laps;
    for (const Kernel& kernel : kernels) laps.push_back(time_to_finish(kernel));
    return laps;
  };
}

std::vector<Candidate> FakeDevice::find_candidates(const Op& op, const PlanRequest& request) const {
  ++plans;
  if (!refusal.empty()) throw Unsupported(refusal);
  Candidate candidate{.kernels = {"fake"},
                      .is_reference = is_reference,
                      .is_transform = is_transform,
                      .outputs = {plain_layout(op.output())}};
  for (const Operand& input : op.inputs()) candidate.inputs.push_back(plain_layout(input));
  candidate.bind = [this, &op](const Binding& binding) -> Kernel {
    return [this, &op, binding] {
      std::vector<double> output = reference_output(op, binding);
      if (fault) fault(output);
      output.resize(output.size() - unwritten_elements);
      encode(op.dtype(), output, static_cast<std::byte*>(binding.outputs[0]));
    };
  };
  if (favourites_workspace == 0) return {candidate};
  std::vector<Candidate> both{candidate, candidate};
  both[0].workspace_bytes = favourites_workspace;
  both.resize(std::min(both.size(), request.max_candidates));
  return both;
}

Candidate FakeDevice::plan_reorder(const TensorSpec& /*tensor*/, const Layout& /*from*/,
                                   const Layout& /*to*/) const {
  throw std::logic_error("every layout of the fake device is row-major");
}

}  // namespace layer_bench::testing
