#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "benchmarks/kernels/user_kernel.h"
#include "benchmarks/measure/sampling.h"

namespace layer_bench {

// Lets `write` fill a row-major buffer, and leaves those values in `stored`, in that layout.
void write_in_layout(Device& device, const TensorSpec& tensor, const Layout& layout, Buffer& stored,
                     const std::function<void(Buffer&)>& write);
// The other way round.
void read_from_layout(Device& device, const TensorSpec& tensor, const Layout& layout,
                      const Buffer& stored, const std::function<void(const Buffer&)>& read);

// A kernel with operands of its own, whose output has been checked.
class BoundLayer {
 public:
  // What fills each input and takes each output, in row-major buffers.
  struct Ends {
    std::function<void(std::size_t input, Buffer&)> write;
    std::function<void(std::size_t output, const Buffer&)> read;
  };

  // Runs the kernel once, on seeded inputs. Throws WrongOutput if it gets the op wrong.
  BoundLayer(Device& device, const Op& op, const Candidate& candidate);
  // The same with the caller's own inputs and check.
  BoundLayer(Device& device, const Op& op, Candidate candidate, const Ends& ends);
  // On seeded inputs. The kernel has yet to run, and to be checked: see kernels/audit.h.
  BoundLayer(Device& device, const Op& op, Candidate candidate, const UserKernel& kernel);

  // The most that the constructor holds at once.
  static std::int64_t peak_bytes(const Op& op, const Candidate& candidate);

  // Its `build_seconds` include those of binding.
  const Candidate& candidate() const { return candidate_; }
  const Kernel& kernel() const { return kernel_; }
  const Binding& binding() const { return binding_; }
  const UserLaunch& user_launch() const { return user_launch_; }
  Buffer& input(std::size_t index) const { return *buffers_[index]; }
  Buffer& output(std::size_t index) const { return *buffers_[binding_.inputs.size() + index]; }
  std::int64_t bytes() const;

  // Makes the next run fetch every operand from DRAM.
  void evict() const;
  SampledKernel sampled(bool is_cold) const;

 private:
  Buffer& allocate(std::int64_t bytes);
  void allocate_operands(const Op& op, const Ends& ends);

  Device* device_;
  Candidate candidate_;
  std::vector<std::unique_ptr<Buffer>> buffers_;
  Binding binding_;
  Kernel kernel_;
  UserLaunch user_launch_;
  // Made at the first use, when the layer has stopped moving. It remembers if the kernel cannot be
  // queued behind a GPU's blocker, which takes seconds to find out.
  mutable std::optional<SampledKernel> sampled_;
};

}  // namespace layer_bench
