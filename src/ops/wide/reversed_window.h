// The geometry that the transposed convolutions share.
#pragma once

#include <stdint.h>

#include "kernels/window.h"
#include "ops/matrix/weights.h"
#include "ops/node.h"

namespace midge {

// Produces the layer's output with the shape that input 0 asks for, which must have the input's
// rank and batch size, and these channels. If input 0 is known only at run time, a fixed stored
// shape stands in for it, as in TFLM.
bool ProduceRequested(Node& node, Layer& layer, uint32_t channels, Dims& shape);

// Checks the axis, and derives its `padding`: that of a convolution from its output to its input.
// As in TFLM, the input may be longer or shorter than that convolution's result.
bool ReverseAxis(Node& node, WindowAxis& axis);

}  // namespace midge
