#pragma once

#include <algorithm>
#include <array>
#include <numeric>

#include "layers/kernels/general_kernels.h"

namespace layer_bench::cpu {

// For the ops that oneDNN lacks. Highway compiles each for several instruction sets, and runs the
// widest that the processor has. Each takes as many threads as its size pays for.
class CpuKernels final : public GeneralKernels {
 public:
  void launch(const StridedCopy& job, const Binding& binding) const override;
  void launch(const Interleave& job, const Binding& binding) const override;
  void launch(const Map& job, const Binding& binding) const override;
  void launch(const AxisNorm& job, const Binding& binding) const override;
  void launch(const Conversion& job, const Binding& binding) const override;
  void launch(const Reduction& job, const Binding& binding) const override;
  void launch(const IndexSelect& job, const Binding& binding) const override;
  void launch(const Resample& job, const Binding& binding) const override;
  void launch(const Suppression& job, const Binding& binding) const override;
  void launch(const BoxSelecting& job, const Binding& binding) const override;
  void launch(const IndexedCopy& job, const Binding& binding) const override;
  void launch(const Scattering& job, const Binding& binding) const override;
  void launch(const Ranking& job, const Binding& binding) const override;
  void launch(const Scan& job, const Binding& binding) const override;
  void launch(const Compaction& job, const Binding& binding) const override;
  void launch(const TriangleCopy& job, const Binding& binding) const override;
  void launch(const Sequence& job, const Binding& binding) const override;
};

// Runs a strided copy whose input is dense along another axis than its output, in square blocks.
// False, with nothing done, for any other copy, or one that is too narrow for that.
bool transpose_in_blocks(const StridedCopy& job, const Binding& binding);

}  // namespace layer_bench::cpu
