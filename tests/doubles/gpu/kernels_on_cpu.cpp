// The kernels' own source, built against ../on_cpu/.
#include "layers/cuda/kernels/elementwise.cu"
#include "layers/cuda/kernels/gather.cu"
#include "layers/cuda/kernels/interleave.cu"
#include "layers/cuda/kernels/map.cu"
#include "layers/cuda/kernels/nms.cu"
#include "layers/cuda/kernels/pooling.cu"
#include "layers/cuda/kernels/reduce.cu"
#include "layers/cuda/kernels/row_norm.cu"
