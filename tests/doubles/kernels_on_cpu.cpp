// The kernels' own source, built against on_cpu/.
#include "layers/cuda/kernels/elementwise.cu"
#include "layers/cuda/kernels/gather.cu"
#include "layers/cuda/kernels/pooling.cu"
