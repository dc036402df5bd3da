// UNIDIRECTIONAL_SEQUENCE_LSTM.
#include "kernels/dsp/lstm.h"

#include "kernels/portable/elementary.h"
#include "kernels/portable/float_math.h"
#include "ops/pace.h"
#include "ops/quantization.h"
#include "ops/recurrent/checks.h"
#include "ops/tuning.h"

namespace midge {
namespace {

using namespace lstm_operand;

enum Field : uint8_t { kActivationField, kCellClipField, kTimeMajorField = 3 };
enum Input : uint8_t { kFirstBiasInput = 12, kHiddenInput = 18, kCellInput, kInputCount = 24 };

// The inputs of a plain LSTM. In order, they are also the kernels' first operands.
constexpr uint32_t kPlainInputs =
    ((1U << kBiases) - 1) | 0xFU << kFirstBiasInput | 1U << kHiddenInput | 1U << kCellInput;

struct LstmTypes {
  Type weights;
  Type bias;
  Type cell;
};

using Operands = Ref[lstm_operand::kCount];

// Checks every tensor's type and shape, produces the output, and sets the step's range.
bool CheckLstm(Node& node, LstmTypes types, LstmShape& shape, Operands& operands) {
  const Tensor input = node.input(0);
  MIDGE_TRY(node.RequireRank(input, 3));
  const auto activation = node.Option<int8_t>(kActivationField);
  if (activation != kTanhActivation) return node.Fail(Reason::kLstmActivation, 0, activation);
  const bool time_major = node.Flag(kTimeMajorField);
  const uint32_t batches = input.dim(time_major ? 1 : 0);
  shape.steps = input.dim(time_major ? 0 : 1);
  shape.batch_pitch = time_major ? 1 : shape.steps;
  shape.step_pitch = time_major ? batches : 1;
  shape.depth = input.dim(2);

  // A variant has other shapes too, so name the variant before any of those.
  for (int32_t i = 0; i < kInputCount; ++i) {
    const Tensor tensor = node.input(static_cast<uint32_t>(i));
    if (tensor.present() != ((kPlainInputs >> i & 1) != 0)) {
      return node.Fail(tensor.present() ? Reason::kLstmVariant : Reason::kLstmLacksInput, tensor, 0,
                       i);
    }
    if (i == kMatrices) shape.cells = tensor.count / tensor.last_dim();
  }
  Ref* operand = operands;
  *operand++ = input;
  for (uint32_t i = 1; i <= kCellInput; ++i) {
    const Tensor tensor = node.input(i);
    if (!tensor.present()) continue;
    *operand++ = tensor;
    if (i >= kHiddenInput) {
      MIDGE_TRY(RequireState(node, tensor, i == kCellInput ? types.cell : input.type, batches,
                             shape.cells));
    } else if (i >= kFirstBiasInput) {
      MIDGE_TRY(node.RequireType(tensor, types.bias) && node.RequireCount(tensor, shape.cells));
    } else {
      MIDGE_TRY(RequireMatrix(node, tensor, types.weights, shape.cells,
                              i < uint32_t{kMatrices} + kLstmGates ? shape.depth : shape.cells));
    }
  }

  Tensor output = node.output(0);
  Dims derived(input.shape);
  derived[2] = static_cast<int32_t>(shape.cells);
  MIDGE_TRY(node.RequireType(output, input.type) && node.Produce(output, derived));
  operands[kOutput] = output;
  operands[kTable] = Ref::kAbsent;
  node.CountMacs(uint64_t{output.count} * kLstmGates * (shape.depth + shape.cells));
  node.SetRange(batches * shape.steps,
                CyclesOf(shape.cells * kLstmGates, shape.depth + shape.cells,
                         WidePace(node.target(), input.type == Type::kFloat32)));
  return true;
}

bool ReadWeightScale(Node& node, uint32_t matrix, float& scale) {
  const Tensor weights = node.input(kMatrices + matrix);
  Vector<float> scales;
  MIDGE_TRY(node.ChannelScales(weights, 0, scales));
  if (scales.size() != 1) {
    return node.Fail(Reason::kLstmPerChannel, weights, 1, static_cast<int32_t>(scales.size()));
  }
  scale = weights.scale;
  return weights.zero_point == 0 ||
         node.Fail(Reason::kNotSymmetric, weights, 0, weights.zero_point);
}

bool PrepareFloat(Node& node, Type weights, NamedKernel kernel) {
  LstmFloatParams params;
  Operands operands;
  MIDGE_TRY(CheckLstm(node, {weights, Type::kFloat32, Type::kFloat32}, params.shape, operands));
  params.cell_limit = node.Option<float>(kCellClipField);
  for (uint32_t matrix = 0; matrix < kLstmMatrices; ++matrix) {
    params.weight_scales[matrix] = 1;
    MIDGE_TRY(weights != Type::kInt8 ||
              ReadWeightScale(node, matrix, params.weight_scales[matrix]));
  }
  operands[kScratch] = node.Scratch(4 * kLstmGates * params.shape.cells);
  return node.EmitStep(kernel, &params, operands, {sizeof params, kTable});
}

MIDGE_NOINLINE bool ReadCellScale(Node& node, LstmIntegerParams& params) {
  const Tensor cell = node.input(kCellInput);
  MIDGE_TRY(node.RequireQuantized(cell));
  // The nearest power of two: the exponent goes up where the significand passes the root of 2.
  constexpr uint32_t kFromRootTwo = 0x40000000 - 0x3FB504F4;
  const int32_t power =
      static_cast<int32_t>((portable::FloatBits(cell.scale) + kFromRootTwo) >> 23) - 127;
  if (power < -42 || power > 2) return node.Fail(Reason::kLstmCellScale, cell, 0, power);
  const int32_t shift = power + 12;
  params.cell_to_tanh = {3 << Max<int32_t>(shift, 0), Max<int32_t>(-shift, 0)};

  params.product_to_cell = ScaleOfRatio(0x1p-30F, 1, cell.scale);
  params.cell_min = INT16_MIN;
  params.cell_max = INT16_MAX;
  if (const float clip = node.Option<float>(kCellClipField); clip > 0) {
    params.cell_max =
        static_cast<int16_t>(Min<float>(portable::FloorDivide(clip, cell.scale), INT16_MAX));
    params.cell_min = static_cast<int16_t>(-params.cell_max);
  }
  return true;
}

// Also says whether the tuned kernels can take the shapes and scales.
MIDGE_NOINLINE bool ReadScales(Node& node, LstmIntegerParams& params, bool& suits_dsp) {
  const Tensor input = node.input(0);
  const Tensor hidden = node.input(kHiddenInput);
  MIDGE_TRY(node.RequireQuantized(input) && node.RequireQuantized(hidden));
  params.zero_points[0] = static_cast<int16_t>(input.zero_point);
  params.zero_points[1] = static_cast<int16_t>(hidden.zero_point);
  params.hidden_max = RangeOf(hidden.type).max;
  params.product_to_hidden = ScaleOfRatio(0x1p-30F, 1, hidden.scale);
  suits_dsp = dsp::CanSumRows(params.shape.cells, params.shape.cells);

  // RequantizeWide's limit.
  const int32_t most_shift = input.type == Type::kInt16 ? 14 : 31;
  for (uint32_t matrix = 0; matrix < kLstmMatrices; ++matrix) {
    float weight_scale = 0;
    MIDGE_TRY(ReadWeightScale(node, matrix, weight_scale));
    const Tensor& source = matrix < kLstmGates ? input : hidden;
    const Scale scale = ScaleOfRatio(source.scale * weight_scale, 4096, 1);
    if (scale.shift > most_shift) {
      return node.Fail(Reason::kScaleRatio, source, most_shift, scale.shift);
    }
    params.matrix_scales[matrix] = scale;
    suits_dsp = suits_dsp && scale.multiplier != 0;
  }
  return ReadCellScale(node, params);
}

template <typename T>
const T* ConstantInput(const Node& node, uint32_t index) {
  return node.data<T>(node.input(index));
}

// Makes the table of dsp::LstmInt8, unless a weight or bias is known only at run time.
MIDGE_NOINLINE bool NewRowOffsets(Node& node, const LstmShape& shape, Operands& operands) {
  for (uint32_t i = kMatrices; i < kHidden; ++i) {
    Tensor operand;
    operand.ref = operands[i];
    if (!operand.constant()) return false;
  }
  int32_t* offset = node.NewTable<int32_t>(kLstmMatrices * shape.cells, operands[kTable]);
  for (uint32_t matrix = 0; offset != nullptr && matrix < kLstmMatrices; ++matrix) {
    const bool recurrent = matrix >= kLstmGates;
    const uint32_t depth = recurrent ? shape.cells : shape.depth;
    const auto* row = ConstantInput<int8_t>(node, kMatrices + matrix);
    const auto* bias = recurrent ? nullptr : ConstantInput<int32_t>(node, kFirstBiasInput + matrix);
    for (uint32_t cell = 0; cell < shape.cells; ++cell, row += depth) {
      const int32_t surplus = dsp::CanSumRows(depth, shape.cells) ? dsp::RowSurplus(row, depth) : 0;
      *offset++ = WrappingSub(bias != nullptr ? bias[cell] : 0, surplus);
    }
  }
  return true;
}

// Whether no int16 vector can take a row's sum past 32 bits.
MIDGE_NOINLINE bool SumsFit32Bits(Node& node, const LstmShape& shape) {
  constexpr uint32_t kMostWeight = UINT16_MAX;
  for (uint32_t matrix = 0; matrix < kLstmMatrices; ++matrix) {
    const uint32_t depth = matrix < kLstmGates ? shape.depth : shape.cells;
    if (depth <= kMostWeight / 128) continue;
    const auto* weight = ConstantInput<int8_t>(node, kMatrices + matrix);
    if (weight == nullptr) return false;
    for (uint32_t cell = 0; cell < shape.cells; ++cell) {
      uint32_t total = 0;
      for (uint32_t i = 0; i < depth; ++i) {
        total += portable::Magnitude(*weight++);
        if (total > kMostWeight) return false;
      }
    }
  }
  return true;
}

struct IntegerLstm {
  bool Check(Node& node, Type bias) {
    return CheckLstm(node, {Type::kInt8, bias, Type::kInt16}, params.shape, operands) &&
           ReadScales(node, params, suits_dsp);
  }

  bool Emit(Node& node, NamedKernel kernel, bool tuned) {
    operands[kScratch] = node.Scratch(tuned ? dsp::LstmScratchBytes(params.shape)
                                            : 2 * kLstmGates * params.shape.cells);
    return node.EmitStep(kernel, &params, operands, {sizeof params, lstm_operand::kCount});
  }

  LstmIntegerParams params;
  Operands operands;
  bool suits_dsp;
};

}  // namespace

bool PrepareLstmFloat32(Node& node) {
  return PrepareFloat(
      node, Type::kFloat32,
      HasDspExtras(node) ? MIDGE_KERNEL(dsp::LstmFloat32) : MIDGE_KERNEL(portable::LstmFloat32));
}

bool PrepareLstmHybrid(Node& node) {
  return PrepareFloat(node, Type::kInt8, MIDGE_KERNEL(portable::LstmHybrid));
}

bool PrepareLstmInt8(Node& node) {
  IntegerLstm lstm;
  MIDGE_TRY(lstm.Check(node, Type::kInt32));
  const bool tuned =
      HasDspExtras(node) && lstm.suits_dsp && NewRowOffsets(node, lstm.params.shape, lstm.operands);
  return lstm.Emit(node, tuned ? MIDGE_KERNEL(dsp::LstmInt8) : MIDGE_KERNEL(portable::LstmInt8),
                   tuned);
}

bool PrepareLstmInt16(Node& node) {
  IntegerLstm lstm;
  MIDGE_TRY(lstm.Check(node, Type::kInt64));
  const bool tuned = HasDspExtras(node) && lstm.suits_dsp && lstm.params.zero_points[0] == 0 &&
                     lstm.params.zero_points[1] == 0 && SumsFit32Bits(node, lstm.params.shape);
  return lstm.Emit(node, tuned ? MIDGE_KERNEL(dsp::LstmInt16) : MIDGE_KERNEL(portable::LstmInt16),
                   tuned);
}

}  // namespace midge
