#pragma once

#include <memory>
#include <optional>

#include "layers/kernels/jobs.h"
#include "layers/ops/norms.h"
#include "layers/ops/reduce.h"
#include "layers/planner.h"

namespace layer_bench {

// The few kernels that a backend writes to run all the ops that no library has. Each call starts
// one run, on the tensors of the binding.
class GeneralKernels {
 public:
  virtual ~GeneralKernels() = default;

  virtual void launch(const StridedCopy& job, const Binding& binding) const = 0;
  virtual void launch(const Interleave& job, const Binding& binding) const = 0;
  virtual void launch(const Map& job, const Binding& binding) const = 0;
  virtual void launch(const AxisNorm& job, const Binding& binding) const = 0;
  virtual void launch(const Conversion& job, const Binding& binding) const = 0;
  virtual void launch(const Reduction& job, const Binding& binding) const = 0;
  virtual void launch(const IndexSelect& job, const Binding& binding) const = 0;
  virtual void launch(const Resample& job, const Binding& binding) const = 0;
  virtual void launch(const Suppression& job, const Binding& binding) const = 0;
  virtual void launch(const BoxSelecting& job, const Binding& binding) const = 0;
  virtual void launch(const IndexedCopy& job, const Binding& binding) const = 0;
  virtual void launch(const Scattering& job, const Binding& binding) const = 0;
  virtual void launch(const Ranking& job, const Binding& binding) const = 0;
  virtual void launch(const Scan& job, const Binding& binding) const = 0;
  virtual void launch(const Compaction& job, const Binding& binding) const = 0;
  virtual void launch(const TriangleCopy& job, const Binding& binding) const = 0;
  virtual void launch(const Sequence& job, const Binding& binding) const = 0;

  virtual std::int64_t workspace_bytes(const AxisNorm& /*job*/) const { return 0; }
  virtual std::int64_t workspace_bytes(const Ranking& /*job*/) const { return 0; }
  virtual std::int64_t workspace_bytes(const BoxSelecting& /*job*/) const { return 0; }
};

// Throws Unsupported for an op that none of them runs. Only tensors of four dimensions count as
// images, and so can have their channels last.
Candidate plan_general(const Op& op, bool channels_last,
                       std::shared_ptr<const GeneralKernels> kernels);

// The jobs that `plan_general` makes of these ops, for a library that takes the same layouts.
Reduction reduction_of(const Reduce& op, bool channels_last);
AxisNorm axis_norm_of(const Normalize& op, bool channels_last);

// Between any two layouts that have a memory_order.
Candidate plan_general_reorder(const TensorSpec& tensor, const Layout& from, const Layout& to,
                               std::shared_ptr<const GeneralKernels> kernels);

}  // namespace layer_bench
