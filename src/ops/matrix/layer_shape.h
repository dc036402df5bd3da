// The checks of CONV_2D and FULLY_CONNECTED that hold for every type. The caller checks the types,
// the bias (CheckBias) and the quantisation.
#pragma once

#include <stdint.h>

#include "kernels/matrix_params.h"
#include "ops/matrix/weights.h"
#include "ops/node.h"

namespace midge {

inline constexpr uint32_t kConvActivationField = 3;
inline constexpr uint32_t kDenseActivationField = 0;

// Each produces the layer's output. That has count / output_channels pixels, or count / units rows.
bool CheckConvShape(Node& node, Layer& layer, ConvShape& shape);
bool CheckDenseShape(Node& node, Layer& layer, DenseShape& shape);

}  // namespace midge
