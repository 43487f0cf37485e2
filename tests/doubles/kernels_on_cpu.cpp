// The kernels' own source, built against on_cpu/.
// NOLINTBEGIN(bugprone-suspicious-include)
#include "layers/cuda/kernels/elementwise.cu"
#include "layers/cuda/kernels/gather.cu"
#include "layers/cuda/kernels/pooling.cu"
// NOLINTEND(bugprone-suspicious-include)
