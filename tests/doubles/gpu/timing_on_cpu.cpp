// The blocker's own source, built against ../on_cpu/. A test of the timer alone replaces it.
#include "layers/cuda/kernels/timing.cu"
