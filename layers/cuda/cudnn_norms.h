#pragma once

#include "layers/cuda/cudnn_graphs.h"
#include "layers/cuda/target.h"
#include "layers/kernels/jobs.h"
#include "layers/ops/group_norm.h"
#include "layers/ops/row_norm.h"

// Norms, softmax and reductions as cuDNN takes them. Each throws Unsupported, with the reason, for
// a layer that cuDNN has no way to run.
namespace layer_bench::cuda {

Graph row_norm_graph(const RowNorm& norm);
Graph group_norm_graph(const GroupNorm& norm, bool channels_last);

// These take the tensors in the layouts that the job was made for, which the caller must fill in.
// A reduction's engines add to their output, so it must hold the reduction's identity.
Graph reduction_graph(const Reduction& job);
Candidate cudnn_softmax(const AxisNorm& job, const Target& target);

}  // namespace layer_bench::cuda
