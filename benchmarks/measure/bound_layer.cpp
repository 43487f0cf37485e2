#include "benchmarks/measure/bound_layer.h"

#include <algorithm>
#include <deque>

#include "benchmarks/measure/output_check.h"
#include "benchmarks/measure/seeded_inputs.h"
#include "support/wall_clock.h"

namespace layer_bench {
namespace {

BoundLayer::Ends seeded_and_checked(const Op& op, const Candidate& candidate) {
  return {
      .write = [&op](std::size_t input, Buffer& buffer) { SeededInputs(op).write(input, buffer); },
      .read =
          [&op, &candidate](std::size_t output, const Buffer& buffer) {
            check_output(op, output, SeededInputs(op), buffer, candidate);
          }};
}

// Memory that a user's function has allocated, and that is only evicted.
class ForeignMemory final : public Buffer {
 public:
  explicit ForeignMemory(std::span<std::byte> memory) : memory_(memory) {}

  void* data() const override { return memory_.data(); }
  std::int64_t bytes() const override { return std::ssize(memory_); }
  void write(std::int64_t /*offset*/, std::span<const std::byte> /*source*/) override { refuse(); }
  void read(std::int64_t /*offset*/, std::span<std::byte> /*destination*/) const override {
    refuse();
  }
  void fill(std::byte /*value*/) override { refuse(); }

 private:
  [[noreturn]] static void refuse() { throw std::logic_error("this memory is not ours"); }

  std::span<std::byte> memory_;
};

void reorder(Device& device, const Candidate& copy, const Buffer& from, Buffer& to) {
  const auto workspace = device.allocate(std::max<std::int64_t>(1, copy.workspace_bytes));
  copy.bind({.inputs = {from.data()}, .outputs = {to.data()}, .workspace = workspace->data()})();
  device.synchronize();
}

}  // namespace

void write_in_layout(Device& device, const TensorSpec& tensor, const Layout& layout, Buffer& stored,
                     const std::function<void(Buffer&)>& write) {
  if (layout.is_row_major) return write(stored);
  const auto plain = device.allocate(tensor.bytes());
  write(*plain);
  reorder(device, device.planner().plan_packing(tensor, layout), *plain, stored);
}

void read_from_layout(Device& device, const TensorSpec& tensor, const Layout& layout,
                      const Buffer& stored, const std::function<void(const Buffer&)>& read) {
  if (layout.is_row_major) return read(stored);
  const auto plain = device.allocate(tensor.bytes());
  plain->fill(poison_for(tensor.dtype));
  reorder(device, device.planner().plan_reorder(tensor, layout, plain_layout(tensor)), stored,
          *plain);
  read(*plain);
}

BoundLayer::BoundLayer(Device& device, const Op& op, const Candidate& candidate)
    : BoundLayer(device, op, candidate, seeded_and_checked(op, candidate)) {}

BoundLayer::BoundLayer(Device& device, const Op& op, Candidate candidate, const Ends& ends)
    : device_(&device), candidate_(std::move(candidate)) {
  allocate_operands(op, ends);
  const WallClock clock;
  kernel_ = candidate_.bind(binding_);
  candidate_.build_seconds += clock.seconds();
  {
    const Device::Annotation annotation = device_->annotate("checked launch");
    kernel_();
    device_->synchronize();
  }
  for (std::size_t i = 0; i < op.outputs().size(); ++i) {
    read_from_layout(device, op.outputs()[i], candidate_.outputs[i], output(i),
                     std::bind_front(ends.read, i));
  }
}

BoundLayer::BoundLayer(Device& device, const Op& op, Candidate candidate, const UserKernel& kernel)
    : device_(&device), candidate_(std::move(candidate)) {
  allocate_operands(op, seeded_and_checked(op, candidate_));
  device.synchronize();
  const WallClock clock;
  user_launch_ = kernel.set_up(op, candidate_, device, binding_);
  kernel_ = user_launch_.launch;
  candidate_.build_seconds += clock.seconds();
}

void BoundLayer::allocate_operands(const Op& op, const Ends& ends) {
  for (std::size_t i = 0; i < op.inputs().size(); ++i) {
    Buffer& stored = allocate(candidate_.inputs.at(i).bytes);
    write_in_layout(*device_, op.inputs()[i], candidate_.inputs[i], stored,
                    std::bind_front(ends.write, i));
    binding_.inputs.push_back(stored.data());
  }
  for (std::size_t i = 0; i < op.outputs().size(); ++i) {
    Buffer& result = allocate(candidate_.outputs.at(i).bytes);
    result.fill(poison_for(op.outputs()[i].dtype));
    binding_.outputs.push_back(result.data());
  }
  if (candidate_.workspace_bytes > 0) {
    binding_.workspace = allocate(candidate_.workspace_bytes).data();
  }
}

std::int64_t BoundLayer::peak_bytes(const Op& op, const Candidate& candidate) {
  std::int64_t held = candidate.workspace_bytes;
  std::int64_t largest_copy = 0;
  const auto count = [&](const auto& tensors, const std::vector<Layout>& layouts) {
    for (std::size_t i = 0; i < layouts.size(); ++i) {
      held = checked_add(held, layouts[i].bytes);
      if (!layouts[i].is_row_major) largest_copy = std::max(largest_copy, tensors[i].bytes());
    }
  };
  count(op.inputs(), candidate.inputs);
  count(op.outputs(), candidate.outputs);
  return checked_add(held, largest_copy);
}

std::int64_t BoundLayer::bytes() const {
  std::int64_t total = 0;
  for (const auto& buffer : buffers_) total += buffer->bytes();
  return total;
}

void BoundLayer::evict() const {
  std::vector<const Buffer*> all(buffers_.size());
  std::ranges::transform(buffers_, all.begin(), [](const auto& buffer) { return buffer.get(); });
  std::deque<ForeignMemory> results;
  if (user_launch_.own_memory) {
    for (const auto& memory : user_launch_.own_memory()) {
      all.push_back(&results.emplace_back(memory));
    }
  }
  device_->evict(all);
}

Buffer& BoundLayer::allocate(std::int64_t bytes) {
  return *buffers_.emplace_back(device_->allocate(bytes));
}

SampledKernel BoundLayer::sampled(bool is_cold) const {
  if (!sampled_) sampled_ = layer_bench::sampled(*device_, kernel_);
  SampledKernel kernel = *sampled_;
  if (is_cold) kernel.evict = [this] { evict(); };
  return kernel;
}

}  // namespace layer_bench
