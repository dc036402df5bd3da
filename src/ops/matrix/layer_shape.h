// The checks of CONV_2D and FULLY_CONNECTED that hold for every type. The caller checks the types,
// the bias (CheckBias) and the quantisation.
#pragma once

#include <stdint.h>

#include "kernels/matrix_params.h"
#include "ops/matrix/weights.h"
#include "ops/matrix/window.h"
#include "ops/node.h"

namespace midge {

inline constexpr uint32_t kConvActivationField = 3;
inline constexpr uint32_t kDenseActivationField = 0;

// Each checks the input against the filter, and leaves the output alone. A convolution's filter has
// been checked to be of rank 4.
bool DeriveConvShape(Node& node, const Tensor& input, Shape filter, ConvShape& shape);
bool DeriveDenseShape(Node& node, const Tensor& input, const Tensor& filter, DenseShape& shape);

bool ProduceDense(Node& node, const Tensor& input, Tensor& output, const DenseShape& shape);

// Each also produces the output, of count / output_channels pixels or count / units rows.
inline bool CheckConvShape(Node& node, Layer& layer, ConvShape& shape) {
  return node.RequireRank(layer.filter, 4) &&
         DeriveConvShape(node, layer.input, layer.filter.shape, shape) &&
         ProduceImage(node, layer.output, layer.input.dim(0), shape.window, shape.output_channels);
}
inline bool CheckDenseShape(Node& node, Layer& layer, DenseShape& shape) {
  return DeriveDenseShape(node, layer.input, layer.filter, shape) &&
         ProduceDense(node, layer.input, layer.output, shape);
}

// Whether the windows are the input's bytes in order, cut into rows as a dense layer's are.
MIDGE_INLINE bool IsDense(const ConvShape& shape) {
  const auto& [y, x] = shape.window;
  const auto tiles = [](const WindowAxis& axis) {
    return axis.padding == 0 && axis.dilation == 1 &&
           (axis.output == 1 || axis.stride == axis.taps) && axis.output * axis.taps == axis.input;
  };
  return shape.groups == 1 && tiles(y) && tiles(x) && (y.taps == 1 || x.output == 1);
}

// WindowLead for a dense layer of bytes: a row is read before any of its outputs is written.
inline uint32_t RowsLead(const DenseShape& shape, uint32_t rows) {
  return shape.units > shape.depth ? (rows - 1) * (shape.units - shape.depth) : 0;
}

}  // namespace midge
