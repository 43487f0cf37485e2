#include "benchmarks/measure/graph/bound_network.h"

#include <fmt/format.h>

#include <algorithm>

#include "benchmarks/measure/bound_layer.h"
#include "support/errors.h"
#include "support/text.h"

namespace layer_bench {
namespace {

constexpr std::int64_t kMostCalls = 1'000'000;

class BufferPart final : public Buffer {
 public:
  BufferPart(Buffer& whole, std::int64_t start, std::int64_t bytes)
      : whole_(&whole), start_(start), bytes_(bytes) {}

  void* data() const override { return static_cast<std::byte*>(whole_->data()) + start_; }
  std::int64_t bytes() const override { return bytes_; }
  void write(std::int64_t offset, std::span<const std::byte> source) override {
    whole_->write(start_ + offset, source);
  }
  void read(std::int64_t offset, std::span<std::byte> destination) const override {
    whole_->read(start_ + offset, destination);
  }

  void fill(std::byte value) override {
    constexpr std::int64_t kChunk = 1 << 20;
    const std::vector chunk(std::min(kChunk, bytes_), value);
    for (std::int64_t done = 0; done < bytes_; done += kChunk) {
      write(done, std::span(chunk).first(std::min(kChunk, bytes_ - done)));
    }
  }

 private:
  Buffer* whole_;
  std::int64_t start_;
  std::int64_t bytes_;
};

// What each copy of a layer has for itself: its weights, its constants and its cache.
bool is_per_copy(const Schedule& schedule, std::size_t slot) {
  return schedule.slots[slot].is_given && !schedule.slot_of.contains(schedule.slots[slot].name);
}

std::int64_t bytes_per_copy(const Schedule& schedule, std::size_t step) {
  std::int64_t bytes = 0;
  for (const std::size_t slot : schedule.steps[step].inputs) {
    if (is_per_copy(schedule, slot)) bytes += schedule.slots[slot].layout.bytes;
  }
  return bytes;
}

// Calls that shared their weights would find them in the cache. Beyond twice its size, further
// copies change nothing.
std::int64_t further_copies(const Device& device, const Schedule& schedule, std::size_t step) {
  const std::int64_t bytes = bytes_per_copy(schedule, step);
  if (bytes == 0 || !schedule.steps[step].candidate) return 0;
  return std::clamp<std::int64_t>(schedule.layer(step).copies - 1, 0,
                                  2 * device.description().last_level_cache_bytes / bytes);
}

// Checking takes a row-major copy of one tensor at a time, and on a CPU the host's copies too.
void check_room(const Device& device, const Schedule& schedule, const MemoryPlan& plan) {
  std::int64_t in_copies = 0;
  for (std::size_t step = 0; step < schedule.steps.size(); ++step) {
    in_copies += further_copies(device, schedule, step) * bytes_per_copy(schedule, step);
  }
  const std::int64_t largest = std::ranges::max(plan.lifetimes, {}, &Lifetime::bytes).bytes;
  const std::int64_t on_host = largest + plan.placement.bytes - plan.given_bytes;
  const std::int64_t for_checks =
      checked_add(largest, device.description().is_host() ? on_host : 0);
  const std::int64_t needed = checked_add(checked_add(plan.placement.bytes, in_copies), for_checks);
  if (needed <= device.available_bytes()) return;
  throw Unsupported(fmt::format(
      "the network needs {} of memory ({} of weights and inputs, {} to check it), but {} is free",
      bytes_text(needed), bytes_text(plan.given_bytes + in_copies), bytes_text(for_checks),
      bytes_text(device.available_bytes())));
}

}  // namespace

BoundNetwork::BoundNetwork(Device& device, std::shared_ptr<const Schedule> schedule)
    : device_(&device),
      schedule_(std::move(schedule)),
      plan_(*schedule_),
      kernels_(schedule_->steps.size()) {
  check_room(device, *schedule_, plan_);
  block_ = device.allocate(std::max<std::int64_t>(1, plan_.placement.bytes));
  for (std::size_t i = 0; i < plan_.lifetimes.size(); ++i) {
    parts_.push_back(std::make_unique<BufferPart>(*block_, plan_.placement.offsets[i],
                                                  plan_.lifetimes[i].bytes));
  }
  for (std::size_t i = 0; i < kernels_.size(); ++i) {
    const Schedule::Step& step = schedule_->steps[i];
    if (!step.candidate) continue;
    Binding binding{.workspace = workspace(i).bytes() > 0 ? workspace(i).data() : nullptr};
    for (const std::size_t slot : step.inputs) binding.inputs.push_back(buffer(slot).data());
    for (const std::size_t slot : step.outputs) binding.outputs.push_back(buffer(slot).data());
    kernels_[i] = step.candidate->bind(binding);
    running_steps_.push_back(i);
    const std::int64_t calls = schedule_->layer(i).calls;
    if (calls > kMostCalls - std::ssize(all_calls_)) {
      throw Unsupported(fmt::format("the network's layers have over {} calls", kMostCalls));
    }
    std::vector<Kernel> in_turns{std::cref(kernels_[i])};
    for (std::int64_t left = further_copies(device, *schedule_, i); left > 0; --left) {
      kernels_of_copies_.push_back(step.candidate->bind(with_new_copies(step, binding)));
      in_turns.emplace_back(std::cref(kernels_of_copies_.back()));
    }
    for (std::int64_t call = 0; call < calls; ++call) {
      all_calls_.push_back(in_turns[call % std::ssize(in_turns)]);
    }
  }
  whole_ = [this] {
    for (const Kernel& kernel : all_calls_) kernel();
  };
  time_calls_ = device.lap_timer(all_calls_);
}

Binding BoundNetwork::with_new_copies(const Schedule::Step& step, Binding binding) {
  for (std::size_t input = 0; const std::size_t slot : step.inputs) {
    if (is_per_copy(*schedule_, slot)) {
      copies_.emplace_back(slot, device_->allocate(buffer(slot).bytes()));
      binding.inputs[input] = copies_.back().second->data();
    }
    ++input;
  }
  return binding;
}

void BoundNetwork::fill_copies() const {
  for (const auto& [slot, copy] : copies_) {
    std::vector<std::byte> values(copy->bytes());
    buffer(slot).read(0, values);
    copy->write(0, values);
  }
}

std::int64_t BoundNetwork::bytes_of_further_copies() const {
  std::int64_t bytes = 0;
  for (std::size_t step = 0; step < schedule_->steps.size(); ++step) {
    const std::int64_t further = std::max<std::int64_t>(0, schedule_->layer(step).copies - 1);
    bytes = checked_add(bytes, checked_multiply(further, bytes_per_copy(*schedule_, step)));
  }
  return bytes;
}

std::vector<Timing> BoundNetwork::time_each(double phase) const {
  const std::vector<Timing> of_calls = time_calls_(phase);
  std::vector<Timing> laps;
  for (auto call = of_calls.begin(); const std::size_t step : running_steps_) {
    Timing& lap = laps.emplace_back(*call++);
    for (std::int64_t i = 1; i < schedule_->layer(step).calls; ++i, ++call) {
      lap.device_seconds += call->device_seconds;
      lap.host_seconds += call->host_seconds;
      lap.includes_host |= call->includes_host;
    }
  }
  return laps;
}

HostTensor BoundNetwork::read(std::size_t slot) const {
  const Schedule::Slot& held = schedule_->slots[slot];
  std::optional<HostTensor> values;
  read_from_layout(*device_, held.tensor, held.layout, buffer(slot),
                   [&](const Buffer& plain) { values.emplace(held.tensor, plain); });
  return *std::move(values);  // NOLINT(bugprone-unchecked-optional-access): the call filled it
}

void BoundNetwork::evict() const {
  std::vector<const Buffer*> all{block_.get()};
  for (const auto& [slot, copy] : copies_) all.push_back(copy.get());
  device_->evict(all);
}

void BoundNetwork::evict(std::size_t step) const {
  std::vector<const Buffer*> operands{&workspace(step)};
  for (const std::size_t slot : schedule_->steps[step].inputs) operands.push_back(&buffer(slot));
  for (const std::size_t slot : schedule_->steps[step].outputs) operands.push_back(&buffer(slot));
  device_->evict(operands);
}

}  // namespace layer_bench
