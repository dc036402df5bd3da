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
  kScratch,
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
  int32_t hidden_max;
  int16_t zero_points[2];  // The input's, and the hidden state's.
};

namespace portable {

// Scratch: four floats for each cell.
Outcome LstmFloat32(Call& call);
// The same with int8 weights.
Outcome LstmHybrid(Call& call);

// Scratch: the four gates in turn, as int16_t.
Outcome LstmInt8(Call& call);
Outcome LstmInt16(Call& call);

// What differs between kernels: it multiplies a vector by the four matrices from `first_matrix` on,
// and adds the results to the gates in scratch. An integer one also adds the biases.
using AddGateSums = void (*)(const Call& call, uint32_t first_matrix, const void* vector,
                             uint32_t depth);

Outcome RunFloatLstm(Call& call, AddGateSums add_gate_sums);
// `element_bytes` is that of the input, the hidden state and the output.
Outcome RunIntegerLstm(Call& call, AddGateSums add_gate_sums, uint32_t element_bytes);

}  // namespace portable
}  // namespace midge
