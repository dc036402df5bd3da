// CONV_2D on int8 for cores without SIMD. Params: ConvInt8Params. Operands: matrix_operand's, with
// a Factor for each output channel.
#pragma once

#include "kernels/call.h"
#include "kernels/matrix_params.h"
#include "kernels/scalar/panel.h"

namespace midge::scalar {

// The sums, the panel, and padding for one row of a window.
constexpr uint32_t ConvScratchBytes(uint32_t depth, uint32_t row_bytes) {
  return 4 * (kPanelPixels * kPanelUnits + PanelWords(depth)) + row_bytes;
}

// ConvInt8's further operand: the count of the output's pixels, in all batches. As a param, it
// would cost set-up a copy of the others on its stack.
inline constexpr uint32_t kPixelCount = matrix_operand::kScratch + 1;

constexpr uint32_t PanelCount(uint32_t pixels) { return (pixels - 1) / kPanelPixels + 1; }

// Four pixels at a time, whose windows it reads before it writes. It takes one group, and a filter
// and a bias as MultiplyPanel does. Four pixels of a deep layer outlast a budget, so a unit of the
// range is one channel of them. Their panel stays in scratch from the first channel to the last.
Outcome ConvInt8(Call& call);

// One pixel at a time, with one group's window as scratch. It reads each group's window before it
// writes that group's outputs. The range is of output pixels.
Outcome ConvInt8ByPixel(Call& call);

}  // namespace midge::scalar
