// LSTM over a sequence. A step's units are its (batch, time) pairs, time changing fastest.
#pragma once

#include "kernels/call.h"
#include "kernels/fixed_point.h"
#include "kernels/portable/sigmoid_int16.h"

namespace midge {

// In the model's order.
enum LstmGate : uint8_t { kInputGate, kForgetGate, kCellGate, kOutputGate, kLstmGates };

// The four gates' weights for the input, then their weights for the hidden state.
inline constexpr uint32_t kLstmMatrices = 2 * kLstmGates;

namespace lstm_operand {
enum : uint8_t {
  kInput,
  kMatrices,
  kBiases = kMatrices + kLstmMatrices,
  kHidden = kBiases + kLstmGates,
  kCell,
  kOutput,
  kScratch,  // Starts with the four gates' values.
  kTable,
  kCount
};
}

struct LstmShape {
  // The row of the input and of the output that a unit works on.
  [[nodiscard]] MIDGE_INLINE uint32_t RowOf(uint32_t unit) const {
    return unit / steps * batch_pitch + unit % steps * step_pitch;
  }
  // Where its batch's part of each state starts.
  [[nodiscard]] MIDGE_INLINE uint32_t StateOf(uint32_t unit) const { return unit / steps * cells; }

  uint32_t steps;
  uint32_t batch_pitch;
  uint32_t step_pitch;
  uint32_t depth;
  uint32_t cells;
};

struct LstmFloatParams {
  LstmShape shape;
  float cell_limit;  // 0 for none.
  float weight_scales[kLstmMatrices];
};

// Gates are Q3.12 before their activation, and Q0.15 after it.
struct LstmIntegerParams {
  LstmShape shape;
  Scale matrix_scales[kLstmMatrices];
  Scale product_to_cell;  // For the product of two gates.
  Scale product_to_hidden;
  portable::SigmoidScale cell_to_tanh;
  int16_t cell_min;
  int16_t cell_max;
  int16_t input_zero_point;
  int16_t hidden_zero_point;
};

namespace portable {

// Scratch: the gates, as floats.
Outcome LstmFloat32(Call& call);
// The same with int8 weights.
Outcome LstmHybrid(Call& call);

// Scratch: the gates, as int16_t.
Outcome LstmInt8(Call& call);
Outcome LstmInt16(Call& call);

// The rest of a unit's work, once its gates' sums are in scratch: it updates the cell and hidden
// states, and writes the output, whose elements have `element_bytes` bytes.
void FinishLstmUnit(const Call& call, uint32_t unit, uint32_t element_bytes);

}  // namespace portable
}  // namespace midge
