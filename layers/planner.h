#pragma once

#include <any>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "layers/layout_choice.h"
#include "layers/ops/op.h"
#include "layers/ops/weight_format.h"

// How a layer becomes a kernel, in two steps: plan, which allocates nothing, then bind.
namespace layer_bench {

struct Candidate;

// How a tensor lies in memory. Only its backend can read one that is not row-major.
struct Layout {
  // Whether the two, of one tensor, put each element in the same place.
  bool matches(const Layout& other) const {
    if (is_row_major || other.is_row_major) return is_row_major == other.is_row_major;
    return name == other.name && bytes == other.bytes;
  }

  std::string name;
  std::int64_t bytes = 0;  // padding included
  bool is_row_major = false;
  std::any detail;  // the backend's own
  // For a layout that only one kernel's weights have: the copy to it from row-major.
  std::shared_ptr<const Candidate> packer;
};

// Row-major, for a tensor whose dimensions have no fixed meaning.
Layout plain_layout(const TensorSpec& tensor);
// "nchw" or "nhwc", with any number of spatial dimensions; plain with none.
Layout image_layout(const TensorSpec& tensor, bool channels_last);

// With the last two dimensions swapped in memory.
Layout transposed_layout(const TensorSpec& tensor);
Layout packed_layout(std::string name, std::int64_t bytes, Candidate packer);
// The tensor's dimensions from the outermost in memory to the innermost, in one of those three.
std::vector<std::size_t> memory_order(const Layout& layout, std::size_t rank);

// Of each tensor in a binding: as cudaMalloc gives, and cuBLASLt is promised.
constexpr std::int64_t kBufferAlignment = 256;
constexpr std::int64_t aligned_bytes(std::int64_t bytes) {
  return rounded_up(bytes, kBufferAlignment);
}

// Device memory that the caller owns, and keeps for as long as it launches the kernel.
struct Binding {
  std::vector<const void*> inputs;
  std::vector<void*> outputs;
  void* workspace = nullptr;
};

// Each call starts one run of the layer, which may end after it returns.
using Kernel = std::function<void()>;
Kernel in_turn(std::vector<Kernel> kernels);

// One way to run a layer.
struct Candidate {
  std::vector<std::string> kernels;  // the engine's name, then any that run with it
  bool is_reference = false;         // the library's slow, portable code
  bool is_transform = false;         // Winograd or FFT: fewer flops, and more rounding error
  bool is_own = false;               // the layer's work is done by our kernels, not a library's
  std::int64_t roundings = 1;        // how often a sum is rounded to the output's dtype
  std::string fallback;              // why the usual kernel does not run, if this stands in for it
  // The format that it first rounds the data to. See QuantizedActivations.
  WeightFormat activations = WeightFormat::kNone;
  std::vector<Layout> inputs;
  std::vector<Layout> outputs;
  std::int64_t workspace_bytes = 0;
  double build_seconds = 0;  // that planning spent on this candidate alone
  std::function<Kernel(const Binding&)> bind;

  std::string engine() const { return join(kernels, "+"); }
};

// With all the op's tensors row-major, and no `bind` yet.
Candidate plain_candidate(const Op& op, std::vector<std::string> kernels);

// Of the format that a kernel rounds them to, or else of the op's dtype.
inline std::string name_of_activations(const Op& op, WeightFormat format) {
  return format == WeightFormat::kNone ? name_of(op.dtype()) : name_of(format);
}
// The name of the type that such a kernel multiplies in: the op's dtype, "fp8" or "fp4".
std::string math_type_of(const Op& op, WeightFormat activations);

// The candidates, each with that reason to be there before any that it has already.
std::vector<Candidate> as_fallbacks(std::vector<Candidate> candidates, const std::string& reason);

struct PlanRequest {
  const Op* op = nullptr;
  LayoutChoice layout = LayoutChoice::kAuto;
  std::size_t max_candidates = 1;
  std::int64_t alignment = kBufferAlignment;  // of a product's tensors, if they are parts of others
};

struct Plan {
  std::vector<Candidate> candidates;  // the library's favourite first
  std::string refusal;                // why there is none
};

class Planner {
 public:
  virtual ~Planner() = default;

  Plan plan(const PlanRequest& request) const;

  // The library's first choice. Throws Unsupported if it has none.
  Candidate favourite(const Op& op, LayoutChoice layout,
                      std::int64_t alignment = kBufferAlignment) const;

  // The copy of a row-major tensor to that layout.
  Candidate plan_packing(const TensorSpec& tensor, const Layout& to) const;

  // A copy from one of this planner's layouts to another.
  virtual Candidate plan_reorder(const TensorSpec& tensor, const Layout& from,
                                 const Layout& to) const = 0;

 private:
  // At least one candidate, or else Unsupported with the reason.
  virtual std::vector<Candidate> find_candidates(const Op& op,
                                                 const PlanRequest& request) const = 0;
};

}  // namespace layer_bench
