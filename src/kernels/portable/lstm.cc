#include "kernels/portable/lstm.h"

#include "kernels/portable/copy.h"
#include "kernels/portable/float_math.h"

namespace midge::portable {
namespace {

using namespace lstm_operand;

// The four gates share each load of a value.
template <typename Weight>
void AddFloatSums(const Call& call, uint32_t first_matrix, const void* vector, uint32_t depth) {
  const auto& params = call.params<LstmFloatParams>();
  const float* scales = params.weight_scales + first_matrix;
  const Weight* rows[kLstmGates];
  for (uint32_t gate = 0; gate < kLstmGates; ++gate) {
    rows[gate] = call.operand<const Weight>(kMatrices + first_matrix + gate);
  }
  float* gates = call.operand<float>(kScratch);
  for (uint32_t at = 0; at != params.shape.cells * depth; gates += kLstmGates) {
    float sums[kLstmGates] = {0, 0, 0, 0};
    const auto* value = static_cast<const float*>(vector);
    const uint32_t end = at + depth;
    do {
      sums[0] += static_cast<float>(rows[0][at]) * *value;
      sums[1] += static_cast<float>(rows[1][at]) * *value;
      sums[2] += static_cast<float>(rows[2][at]) * *value;
      sums[3] += static_cast<float>(rows[3][at]) * *value++;
    } while (++at != end);
    gates[0] += sums[0] * scales[0];
    gates[1] += sums[1] * scales[1];
    gates[2] += sums[2] * scales[2];
    gates[3] += sums[3] * scales[3];
  }
}

MIDGE_INLINE int32_t Saturate16(int32_t value) {
  return Clamp<int32_t>(value, INT16_MIN, INT16_MAX);
}

MIDGE_INLINE int32_t ScaleSum(uint32_t sum, Scale scale) {
  return Requantize(static_cast<int32_t>(sum), scale);
}
MIDGE_INLINE int32_t ScaleSum(uint64_t sum, Scale scale) {
  return RequantizeWide(static_cast<int64_t>(sum), scale);
}

// Sum is unsigned, so that it wraps.
template <typename T, typename Sum>
void AddIntegerSums(const Call& call, uint32_t first_matrix, const void* vector, uint32_t depth) {
  const auto& params = call.params<LstmIntegerParams>();
  const auto* values = static_cast<const T*>(vector);
  const int32_t zero_point = params.zero_points[first_matrix / kLstmGates];
  auto* gate = call.operand<int16_t>(kScratch);
  for (uint32_t matrix = first_matrix; matrix < first_matrix + kLstmGates; ++matrix) {
    const auto* weight = call.operand<const int8_t>(kMatrices + matrix);
    for (uint32_t cell = 0; cell < params.shape.cells; ++cell, ++gate) {
      Sum sum = first_matrix == 0 ? call.operand<const Sum>(kBiases + matrix)[cell] : 0;
      for (uint32_t i = 0; i < depth; ++i) {
        sum += static_cast<Sum>((values[i] - zero_point) * *weight++);
      }
      const int32_t part = Saturate16(ScaleSum(sum, params.matrix_scales[matrix]));
      *gate = static_cast<int16_t>(Saturate16(*gate + part));
    }
  }
}

MIDGE_INLINE int32_t FromQ12(int16_t sum) { return sum * kFromQ12.multiplier; }

// Updates the cells from the gates' sums, and leaves the hidden state in the first gate's place.
MIDGE_NOINLINE void UpdateCells(const LstmIntegerParams& params, int16_t* gates, int16_t* cells) {
  const uint32_t count = params.shape.cells;
  const int16_t* const end = gates + count;
  const SigmoidScale to_tanh = params.cell_to_tanh;
  const int32_t half = (1 << to_tanh.shift) >> 1;
  do {
    const int32_t update =
        SigmoidQ15(FromQ12(gates[kInputGate * count])) * TanhQ15(FromQ12(gates[kCellGate * count]));
    // A gate is below 1, so what it keeps needs no clamp. The two roundings are TFLM's.
    const int32_t kept =
        RoundingShiftRight((SigmoidQ15(FromQ12(gates[kForgetGate * count])) * *cells + 1) >> 1, 14);
    const int32_t cell =
        Clamp<int32_t>(kept + Saturate16(Requantize(update, params.product_to_cell)),
                       params.cell_min, params.cell_max);
    *cells++ = static_cast<int16_t>(cell);
    const int32_t hidden = SigmoidQ15(FromQ12(gates[kOutputGate * count])) *
                           TanhQ15((cell * to_tanh.multiplier + half) >> to_tanh.shift);
    *gates = static_cast<int16_t>(Clamp<int32_t>(
        WrappingAdd(Requantize(hidden, params.product_to_hidden), params.zero_points[1]),
        -params.hidden_max - 1, params.hidden_max));
  } while (++gates != end);
}

}  // namespace

Outcome RunFloatLstm(Call& call, AddGateSums add_gate_sums) {
  const auto& params = call.params<LstmFloatParams>();
  const LstmShape& shape = params.shape;
  float* const gates = call.operand<float>(kScratch);
  for (uint32_t unit = call.begin; unit < call.end; ++unit) {
    const uint32_t row = shape.RowOf(unit);
    float* hidden = call.operand<float>(kHidden) + shape.StateOf(unit);
    float* cells = call.operand<float>(kCell) + shape.StateOf(unit);
    float* output = call.operand<float>(kOutput) + row * shape.cells;
    for (uint32_t gate = 0; gate < kLstmGates; ++gate) {
      const float* bias = call.operand<const float>(kBiases + gate);
      for (uint32_t i = 0; i < shape.cells; ++i) gates[i * kLstmGates + gate] = bias[i];
    }
    add_gate_sums(call, 0, call.operand<const float>(kInput) + row * shape.depth, shape.depth);
    add_gate_sums(call, kLstmGates, hidden, shape.cells);
    for (uint32_t i = 0; i < shape.cells; ++i) {
      const float* gate = gates + i * kLstmGates;
      float cell =
          Sigmoid(gate[kForgetGate]) * cells[i] + Sigmoid(gate[kInputGate]) * Tanh(gate[kCellGate]);
      if (params.cell_limit > 0) cell = Clamp(cell, -params.cell_limit, params.cell_limit);
      cells[i] = cell;
      output[i] = hidden[i] = Sigmoid(gate[kOutputGate]) * Tanh(cell);
    }
  }
  return Outcome::kDone;
}

Outcome RunIntegerLstm(Call& call, AddGateSums add_gate_sums, uint32_t element_bytes) {
  const auto& params = call.params<LstmIntegerParams>();
  const LstmShape& shape = params.shape;
  const uint32_t count = shape.cells;
  auto* const gates = call.operand<int16_t>(kScratch);
  for (uint32_t unit = call.begin; unit < call.end; ++unit) {
    const uint32_t row = shape.RowOf(unit) * element_bytes;
    const uint32_t state = shape.StateOf(unit);
    uint8_t* hidden = call.operand<uint8_t>(kHidden) + state * element_bytes;
    FillBytes(gates, 0, 2 * kLstmGates * count);
    add_gate_sums(call, 0, call.operand<const uint8_t>(kInput) + row * shape.depth, shape.depth);
    add_gate_sums(call, kLstmGates, hidden, count);
    UpdateCells(params, gates, call.operand<int16_t>(kCell) + state);
    if (element_bytes == 1) {
      for (uint32_t i = 0; i < count; ++i) hidden[i] = static_cast<uint8_t>(gates[i]);
    } else {
      CopyBytes(hidden, gates, 2 * count);
    }
    CopyBytes(call.operand<uint8_t>(kOutput) + row * count, hidden, count * element_bytes);
  }
  return Outcome::kDone;
}

Outcome LstmFloat32(Call& call) { return RunFloatLstm(call, AddFloatSums<float>); }
Outcome LstmHybrid(Call& call) { return RunFloatLstm(call, AddFloatSums<int8_t>); }
Outcome LstmInt8(Call& call) { return RunIntegerLstm(call, AddIntegerSums<int8_t, uint32_t>, 1); }
Outcome LstmInt16(Call& call) { return RunIntegerLstm(call, AddIntegerSums<int16_t, uint64_t>, 2); }

}  // namespace midge::portable
