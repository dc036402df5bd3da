// CONV_2D on int8 for cores without SIMD. Params: ConvInt8Params. Operands: matrix_operand's, with
// a Factor for each output channel. The range is of output pixels.
#pragma once

#include "kernels/call.h"
#include "kernels/matrix_params.h"
#include "kernels/scalar/panel.h"

namespace midge::scalar {

// The sums, the panel, and padding for one row of a window.
constexpr uint32_t ConvScratchBytes(uint32_t depth, uint32_t row_bytes) {
  return 4 * (kPanelPixels * kPanelUnits + PanelWords(depth)) + row_bytes;
}

// Four pixels at a time, whose windows it reads before it writes. It takes one group, and a filter
// and a bias as MultiplyPanel does.
Outcome ConvInt8(Call& call);

// One pixel at a time, with one group's window as scratch. It reads each group's window before it
// writes that group's outputs.
Outcome ConvInt8ByPixel(Call& call);

}  // namespace midge::scalar
