#include "kernels/portable/lstm.h"

#include "kernels/portable/copy.h"
#include "kernels/portable/float_math.h"

namespace midge::portable {
namespace {

using namespace lstm_operand;

// Adds each gate's row of weights times the values. The four share each load of a value.
template <typename Weight>
MIDGE_NOINLINE void AddGateSums(const Call& call, uint32_t first_matrix, const float* values,
                                uint32_t depth) {
  const auto& params = call.params<LstmFloatParams>();
  const float* scales = params.weight_scales + first_matrix;
  const auto matrix = [&](uint32_t gate) {
    return call.operand<const Weight>(kMatrices + first_matrix + gate);
  };
  const Weight* rows[kLstmGates] = {matrix(0), matrix(1), matrix(2), matrix(3)};
  float* gates = call.operand<float>(kScratch);
  for (uint32_t left = params.shape.cells; left != 0; --left, gates += kLstmGates) {
    float sums[kLstmGates] = {0, 0, 0, 0};
    const float* value = values;
    do {
      sums[0] += static_cast<float>(*rows[0]++) * *value;
      sums[1] += static_cast<float>(*rows[1]++) * *value;
      sums[2] += static_cast<float>(*rows[2]++) * *value;
      sums[3] += static_cast<float>(*rows[3]++) * *value;
    } while (++value != values + depth);
    gates[0] += sums[0] * scales[0];
    gates[1] += sums[1] * scales[1];
    gates[2] += sums[2] * scales[2];
    gates[3] += sums[3] * scales[3];
  }
}

MIDGE_NOINLINE Outcome RunFloatLstm(Call& call, decltype(&AddGateSums<float>) add_gate_sums) {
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

MIDGE_INLINE int32_t Saturate16(int32_t value) {
  return Clamp<int32_t>(value, INT16_MIN, INT16_MAX);
}

// One matrix's part of a gate's sum, for one cell.
template <typename T>
int32_t GatePart(const T* values, int32_t zero_point, const int8_t* weights, uint32_t depth,
                 const void* bias, uint32_t cell, Scale scale) {
  if constexpr (sizeof(T) == 1) {
    int32_t sum = bias != nullptr ? static_cast<const int32_t*>(bias)[cell] : 0;
    for (uint32_t i = 0; i < depth; ++i) {
      sum = WrappingAdd(sum, (values[i] - zero_point) * weights[i]);
    }
    return Saturate16(Requantize(sum, scale));
  } else {
    uint64_t sum = bias != nullptr ? static_cast<const uint64_t*>(bias)[cell] : 0;
    for (uint32_t i = 0; i < depth; ++i) {
      sum += static_cast<uint64_t>((values[i] - zero_point) * weights[i]);
    }
    return Saturate16(RequantizeWide(static_cast<int64_t>(sum), scale));
  }
}

template <typename T>
MIDGE_INLINE Outcome RunIntegerLstm(Call& call) {
  const auto& params = call.params<LstmIntegerParams>();
  const LstmShape& shape = params.shape;
  for (uint32_t unit = call.begin; unit < call.end; ++unit) {
    const T* input = call.operand<const T>(kInput) + shape.RowOf(unit) * shape.depth;
    const T* hidden = call.operand<const T>(kHidden) + shape.StateOf(unit);
    for (uint32_t matrix = 0; matrix < kLstmMatrices; ++matrix) {
      const bool recurrent = matrix >= kLstmGates;
      const uint32_t depth = recurrent ? shape.cells : shape.depth;
      const void* bias = recurrent ? nullptr : call.operand<const uint8_t>(kBiases + matrix);
      int16_t* gate = call.operand<int16_t>(kScratch) + matrix % kLstmGates * shape.cells;
      for (uint32_t cell = 0; cell < shape.cells; ++cell) {
        const int32_t part =
            GatePart(recurrent ? hidden : input,
                     recurrent ? params.hidden_zero_point : params.input_zero_point,
                     call.operand<const int8_t>(kMatrices + matrix) + cell * depth, depth, bias,
                     cell, params.matrix_scales[matrix]);
        gate[cell] = static_cast<int16_t>(recurrent ? Saturate16(gate[cell] + part) : part);
      }
    }
    FinishLstmUnit(call, unit, sizeof(T));
  }
  return Outcome::kDone;
}

// a = a * b * scale + offset, saturated.
MIDGE_NOINLINE void MultiplyRow(int16_t* a, const int16_t* b, uint32_t count, const Scale& scale,
                                int32_t offset) {
  const Scale factor = scale;
  do {
    *a = static_cast<int16_t>(Saturate16(WrappingAdd(Requantize(*a * *b++, factor), offset)));
    ++a;
  } while (--count != 0);
}

}  // namespace

void FinishLstmUnit(const Call& call, uint32_t unit, uint32_t element_bytes) {
  const auto& params = call.params<LstmIntegerParams>();
  const uint32_t count = params.shape.cells;
  const uint32_t state = params.shape.StateOf(unit);
  int16_t* const update = call.operand<int16_t>(kScratch);
  int16_t* const forget = update + kForgetGate * count;
  int16_t* const candidate = update + kCellGate * count;
  int16_t* const result = update + kOutputGate * count;
  int16_t* const cells = call.operand<int16_t>(kCell) + state;

  SigmoidRow(update, update, 2 * count, kFromQ12);
  TanhRow(candidate, candidate, count, kFromQ12);
  SigmoidRow(result, result, count, kFromQ12);
  MultiplyRow(update, candidate, count, params.product_to_cell, 0);
  for (uint32_t i = 0; i < count; ++i) {
    // A gate is below 1, so what it keeps needs no clamp. The two roundings are TFLM's.
    const int32_t kept = RoundingShiftRight((forget[i] * cells[i] + 1) >> 1, 14);
    cells[i] =
        static_cast<int16_t>(Clamp<int32_t>(kept + update[i], params.cell_min, params.cell_max));
  }
  TanhRow(cells, candidate, count, params.cell_to_tanh);
  MultiplyRow(result, candidate, count, params.product_to_hidden, params.hidden_zero_point);

  if (element_bytes == 1) {
    auto* narrow = reinterpret_cast<int8_t*>(result);
    for (uint32_t i = 0; i < count; ++i) {
      narrow[i] = static_cast<int8_t>(Clamp<int32_t>(result[i], INT8_MIN, INT8_MAX));
    }
  }
  const uint32_t bytes = count * element_bytes;
  CopyBytes(call.operand<uint8_t>(kHidden) + state * element_bytes, result, bytes);
  CopyBytes(call.operand<uint8_t>(kOutput) + params.shape.RowOf(unit) * bytes, result, bytes);
}

Outcome LstmFloat32(Call& call) { return RunFloatLstm(call, AddGateSums<float>); }
Outcome LstmHybrid(Call& call) { return RunFloatLstm(call, AddGateSums<int8_t>); }
Outcome LstmInt8(Call& call) { return RunIntegerLstm<int8_t>(call); }
Outcome LstmInt16(Call& call) { return RunIntegerLstm<int16_t>(call); }

}  // namespace midge::portable
