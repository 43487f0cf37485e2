#include "benchmarks/measure/layer_cache.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "benchmarks/kernels/audit.h"
#include "benchmarks/measure/output_check.h"

namespace layer_bench {
namespace {

std::int64_t bytes_of(const auto& tensors) {
  std::int64_t total = 0;
  for (const TensorSpec& tensor : tensors) total = checked_add(total, tensor.bytes());
  return total;
}

std::string sizes_of(const Op& op) {
  return fmt::format("{} of inputs, {} of outputs", bytes_text(bytes_of(op.inputs())),
                     bytes_text(bytes_of(op.outputs())));
}

bool takes_same_data(const Op& op, const Candidate& one, const Candidate& other) {
  for (std::size_t i = 0; i < op.inputs().size(); ++i) {
    if (op.inputs()[i].role == Role::kData && !one.inputs[i].matches(other.inputs[i])) return false;
  }
  return std::ranges::equal(one.outputs, other.outputs, &Layout::matches);
}

}  // namespace

bool still_works(Device& device) {
  try {
    device.synchronize();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

std::string could_not_run(const std::string& engine, const std::string& cause) {
  return engine + " could not run: " + cause;
}

const BoundLayer& LayerCache::layer_for(const Case& wanted, const std::string& engine,
                                        bool is_resident) {
  const std::string key = wanted.kernel_key() + " " + engine;
  if (const auto found = std::ranges::find(layers_, key, &Entry::key); found != layers_.end()) {
    layers_.splice(layers_.begin(), layers_, found);
  } else {
    ++misses_;
    const Op& op = wanted.op();
    if (!op.why_missing().empty()) throw Unsupported(op.why_missing());
    // Before planning, because a library may choke on a huge shape.
    make_room(checked_add(bytes_of(op.inputs()), bytes_of(op.outputs())), sizes_of(op));
    const auto bound = [&] {
      if (wanted.user_kernel != nullptr) return bind_users(wanted);
      return engine.empty() ? bind_first_that_runs(wanted) : bind_engine(wanted, engine);
    };
    layers_.emplace_front(key, std::make_shared<const BoundLayer>(bound()));
  }
  if (is_resident && !layers_.front().is_resident) make_latest_resident();
  return *layers_.front().layer;
}

// The residents that were used longest ago give up their places.
void LayerCache::make_latest_resident() {
  layers_.front().is_resident = true;
  std::int64_t bytes = 0;
  for (Entry& entry : layers_) {
    if (entry.is_resident) bytes += entry.charge();
    if (bytes > kResidentCapacity) entry.is_resident = false;
  }
}

std::vector<std::string> LayerCache::engines_for(const Case& wanted) {
  std::vector<std::string> engines;
  try {
    const std::vector<Candidate>& candidates = full_plan(wanted).candidates;
    for (const Candidate& candidate : candidates) {
      if (!wanted.variant->settings.profile ||
          takes_same_data(wanted.op(), candidate, candidates[0])) {
        engines.push_back(candidate.engine());
      }
    }
  } catch (const std::runtime_error&) {
    return {};  // binding the case meets the same error, and puts it on the row
  }
  return engines;
}

const Plan& LayerCache::full_plan(const Case& wanted) {
  if (latest_plan_.first != wanted.kernel_key()) {
    latest_plan_ = {
        wanted.kernel_key(),
        device_->planner().plan({.op = &wanted.op(),
                                 .layout = wanted.layout(),
                                 .max_candidates = std::numeric_limits<std::size_t>::max()})};
  }
  return latest_plan_.second;
}

BoundLayer LayerCache::bind_users(const Case& wanted) {
  const Op& op = wanted.op();
  const std::optional<Candidate> candidate =
      wanted.user_kernel->plan(op, wanted.layout(), *device_);
  if (!candidate) throw Unsupported("the kernel declined a layer that it had accepted");
  make_room(op, *candidate);
  BoundLayer layer(*device_, op, *candidate, *wanted.user_kernel);
  audit_first_launches(*device_, op, layer);
  return layer;
}

BoundLayer LayerCache::bind(const Op& op, const Candidate& candidate) {
  make_room(op, candidate);
  try {
    return {*device_, op, candidate};
  } catch (const WrongOutput& error) {
    throw WrongOutput(fmt::format("{}, from {}", error.what(), candidate.engine()));
  }
}

BoundLayer LayerCache::bind_engine(const Case& wanted, const std::string& engine) {
  const std::vector<Candidate>& candidates = full_plan(wanted).candidates;
  const auto found = std::ranges::find(candidates, engine, &Candidate::engine);
  if (found == candidates.end()) throw Unsupported("the library no longer offers " + engine);
  return bind(wanted.op(), *found);
}

// Planning is slow, so the other engines are asked for only if the favourite cannot run, as when
// its workspace does not fit or its launch fails. A wrong output is never a reason to go on, and
// nothing can run after a fault that has broken the device.
BoundLayer LayerCache::bind_first_that_runs(const Case& wanted) {
  const Candidate favourite = device_->planner().favourite(wanted.op(), wanted.layout());
  try {
    return bind(wanted.op(), favourite);
  } catch (const WrongOutput&) {
    throw;
  } catch (const std::runtime_error& failure) {
    if (!still_works(*device_)) throw;
    const std::string reason = could_not_run(favourite.engine(), failure.what());
    // The favourite gets a second try, since the other layers' memory may have been in its way.
    for (Candidate candidate : full_plan(wanted).candidates) {
      if (candidate.engine() != favourite.engine()) candidate.fallback = reason;
      layers_.clear();
      try {
        return bind(wanted.op(), candidate);
      } catch (const WrongOutput&) {
        throw;
      } catch (const std::runtime_error&) {
        if (!still_works(*device_)) throw;
      }
    }
    throw;
  }
}

void LayerCache::make_room(const Op& op, const Candidate& candidate) {
  make_room(BoundLayer::peak_bytes(op, candidate),
            fmt::format("{}, {} of workspace, and any copies", sizes_of(op),
                        bytes_text(candidate.workspace_bytes)));
}

void LayerCache::make_room(std::int64_t bytes, const std::string& parts) {
  while (!layers_.empty() && charged_bytes() > capacity_ - bytes) {
    const auto guest =
        std::ranges::find(layers_.rbegin(), layers_.rend(), false, &Entry::is_resident);
    layers_.erase(std::prev(guest == layers_.rend() ? layers_.end() : guest.base()));
  }
  if (bytes <= device_->available_bytes()) return;
  layers_.clear();
  const std::int64_t available = device_->available_bytes();
  if (bytes > available) {
    throw Unsupported(fmt::format("needs {} of memory ({}), but {} is free", bytes_text(bytes),
                                  parts, bytes_text(available)));
  }
}

std::int64_t LayerCache::charged_bytes() const {
  std::int64_t total = 0;
  for (const Entry& entry : layers_) total += entry.charge();
  return total;
}

}  // namespace layer_bench
