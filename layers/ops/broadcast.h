#pragma once

#include "layers/shape.h"

namespace layer_bench {

// As in NumPy. Throws InputError if they do not fit.
Shape broadcast_shape(const Shape& first, const Shape& second);

}  // namespace layer_bench
