#include "ops/wide/contraction.h"

#include "kernels/dsp/contract_float.h"
#include "kernels/dsp/contract_int16.h"
#include "kernels/dsp/contract_integer.h"
#include "kernels/portable/contract.h"
#include "kernels/portable/quantize_blocks.h"
#include "ops/isa_rules.h"
#include "ops/pace.h"
#include "ops/quantization.h"
#include "ops/tuning.h"

namespace midge {
namespace {

constexpr int32_t kMostWideShift = 14;
constexpr uint32_t kProductBits = 22;  // Of an int16 and an int8, in magnitude.

struct Choice {
  NamedKernel kernel;
  Ref scales = Ref::kAbsent;
  Ref scratch = Ref::kAbsent;
  Ref input_scales = Ref::kAbsent;
};

bool EmitKernel(Node& node, ContractionDraft& draft, const Choice& choice) {
  const Layer& layer = draft.layer;
  ContractionParams& params = draft.params;
  if (layer.bias.present()) params.bias_bytes = static_cast<uint8_t>(layer.bias.element_bytes());
  if (draft.lead != ContractionDraft::kNoOverlap) {
    node.AllowOverlap(layer.output, layer.input,
                      draft.lead + params.tile * params.channels * params.output_bytes);
  }
  const bool scatters = params.pairing == Pairing::kTransposedWindow;
  node.CountMacs(uint64_t{scatters ? layer.input.count / params.depth : params.pixels} *
                 params.channels * params.filter_row);
  // Only the tuned kernels take scratch.
  const bool real = layer.input.type == Type::kFloat32;
  const Pace pace =
      real || choice.scratch != Ref::kAbsent ? WidePace(node.target(), real) : Pace::kPortable;
  constexpr uint32_t kChannelsAtOnce = 4;
  const bool by_channel = params.pixels == 1;
  node.SetRange(by_channel ? params.channels : params.pixels,
                CyclesOf(by_channel ? 1 : params.channels, params.filter_row, pace),
                by_channel ? kChannelsAtOnce : params.tile);
  const Ref operands[] = {layer.input,    layer.output,  layer.filter,   layer.bias,
                          draft.geometry, choice.scales, choice.scratch, choice.input_scales};
  const uint16_t count = choice.input_scales != Ref::kAbsent ? contraction_operand::kInputScales + 1
                         : choice.scratch != Ref::kAbsent    ? contraction_operand::kScratch + 1
                                                             : contraction_operand::kScales + 1;
  return node.EmitStep(choice.kernel, &params, operands, {sizeof params, count});
}

bool ReadFloatOutput(Node& node, ContractionDraft& draft) {
  Range<float> range;
  MIDGE_TRY(CheckBias(node, draft.layer.bias, draft.params.channels, Type::kFloat32));
  MIDGE_TRY(ActivationRange(node, draft.activation_field, range));
  draft.params.min.real = range.min;
  draft.params.max.real = range.max;
  return true;
}

// `sums` must be set.
bool ReadIntegerOutput(Node& node, ContractionDraft& draft, Type bias_type, OutputScales& scales) {
  const Layer& layer = draft.layer;
  ContractionParams& params = draft.params;
  Range<int32_t> range;
  MIDGE_TRY(CheckBias(node, layer.bias, params.channels, bias_type));
  MIDGE_TRY(scales.Read(node, layer, draft.filter_axis));
  MIDGE_TRY(ActivationRange(node, draft.activation_field, layer.output, range));
  params.min.integer = range.min;
  params.max.integer = range.max;

  const bool asymmetric_filter = draft.is_matrix_product || layer.filter.type == Type::kUint8;
  if (asymmetric_filter) {
    scales.RoundAsDense();
    params.filter_zero_point = static_cast<int16_t>(layer.filter.zero_point);
  }
  if (asymmetric_filter || layer.input.type == Type::kInt8) {
    params.input_zero_point = static_cast<int16_t>(layer.input.zero_point);
    params.output_zero_point = static_cast<int16_t>(layer.output.zero_point);
  }
  if (params.sums != Sums::kNarrow) {
    const int32_t shift = scales.Largest().shift;
    if (shift > kMostWideShift) {
      return node.Fail(Reason::kScaleRatio, layer.output, kMostWideShift, shift);
    }
  }
  params.scale_step = scales.per_channel() ? 1 : 0;
  return true;
}

uint32_t ScaleCount(const ContractionParams& params) {
  return params.scale_step != 0 ? params.channels : 1;
}

bool EmitWithPlainScales(Node& node, ContractionDraft& draft, NamedKernel kernel,
                         const OutputScales& scales) {
  return EmitKernel(node, draft, {kernel, scales.NewTable(node, ScaleCount(draft.params))});
}

bool EmitWithPanel(Node& node, ContractionDraft& draft, NamedKernel kernel,
                   const OutputScales& scales) {
  Choice choice = {kernel};
  const uint32_t count = ScaleCount(draft.params);
  auto* table = node.NewTable<dsp::FastScale>(count, choice.scales);
  for (uint32_t channel = 0; table != nullptr && channel < count; ++channel) {
    table[channel] = dsp::MakeTableScale(scales[channel], draft.params.sums);
  }
  choice.scratch = node.Scratch(dsp::ChooseTile(draft.params));
  return EmitKernel(node, draft, choice);
}

bool EmitBytes(Node& node, ContractionDraft& draft, NamedKernel plain, NamedKernel tuned) {
  OutputScales scales;
  MIDGE_TRY(ReadIntegerOutput(node, draft, Type::kInt32, scales));
  return HasDspExtras(node) && scales.FitFastScales()
             ? EmitWithPanel(node, draft, tuned, scales)
             : EmitWithPlainScales(node, draft, plain, scales);
}

// Whether a row of products of an int16 and an int8, plus any of the biases, always fits 32 bits.
bool SumsAreSmall(const Node& node, uint32_t products, const Tensor* bias) {
  if (products >= 1U << (31 - kProductBits)) return false;
  if (bias == nullptr || !bias->present()) return true;
  if (bias->type != Type::kInt64 || !bias->constant()) return false;
  const int32_t room = INT32_MAX - static_cast<int32_t>(products << kProductBits);
  for (uint32_t channel = 0; channel < bias->count; ++channel) {
    const int32_t value = node.IntegerAt(*bias, channel);
    if (value > room || value < -room) return false;
  }
  return true;
}

}  // namespace

void ContractionDraft::SetSizes(uint32_t depth, uint32_t filter_row) {
  params.pixels = layer.output.count / params.channels;
  params.depth = depth;
  input_block = depth * params.groups;
  params.filter_row = filter_row;
  params.output_bytes = static_cast<uint8_t>(layer.output.element_bytes());
}

void ContractionDraft::SetWindow(Node& node, Pairing pairing, const Window& window) {
  params.pairing = pairing;
  input_block = layer.input.count / layer.input.dim(0);
  if (auto* table = node.NewTable<Window>(1, geometry)) *table = window;
}

bool PrepareContraction(Node& node, DraftStage read_shapes, DraftStage emit) {
  ContractionDraft draft = {LayerOf(node)};
  draft.params.groups = draft.params.tile = 1;
  return read_shapes(node, draft) && emit(node, draft);
}

bool EmitFloat32(Node& node, ContractionDraft& draft) {
  MIDGE_TRY(ReadFloatOutput(node, draft));
  MIDGE_OFFER(node, draft);
  if (!HasDspExtras(node)) {
    return EmitKernel(node, draft, {MIDGE_KERNEL(portable::ContractFloat32)});
  }
  draft.params.tile = static_cast<uint8_t>(Min(dsp::kFloatTile, draft.params.pixels));
  return EmitKernel(node, draft, {MIDGE_KERNEL(dsp::ContractFloat32)});
}

bool EmitHybrid(Node& node, ContractionDraft& draft) {
  Layer& layer = draft.layer;
  Vector<float> scales;
  MIDGE_TRY(ReadFloatOutput(node, draft));
  MIDGE_TRY(node.ChannelScales(layer.filter, draft.filter_axis, scales));
  draft.params.scale_step = scales.size() > 1 ? 1 : 0;
  draft.params.sums =
      SumsAreSmall(node, draft.params.filter_row, nullptr) ? Sums::kWideButSmall : Sums::kWide;

  const uint32_t blocks = layer.input.count / draft.input_block;
  const Ref rounded = node.Scratch(layer.input.count * 2);
  const Ref input_scales = node.Scratch(blocks * 4);
  MIDGE_TRY(node.Emit(MIDGE_KERNEL(portable::QuantizeBlocks),
                      portable::QuantizeBlocksParams{blocks, draft.input_block}, layer.input,
                      rounded, input_scales));
  // The floats are not read again.
  if (draft.lead != ContractionDraft::kNoOverlap) {
    node.AllowOverlap(layer.output, layer.input, 0);
  }
  draft.lead = ContractionDraft::kNoOverlap;
  layer.input.ref = rounded;
  const Bytes stored = {reinterpret_cast<const uint8_t*>(scales.begin()), scales.size() * 4};
  Choice choice = {MIDGE_KERNEL(portable::ContractHybrid), node.RefOf(stored), Ref::kAbsent,
                   input_scales};
  if (HasDspExtras(node)) {
    choice.kernel = MIDGE_KERNEL(dsp::ContractHybrid);
    choice.scratch = node.Scratch(dsp::ChooseTile(draft.params));
  }
  return EmitKernel(node, draft, choice);
}

bool EmitInt8(Node& node, ContractionDraft& draft) {
  return EmitBytes(node, draft, MIDGE_KERNEL(portable::ContractInt8),
                   MIDGE_KERNEL(dsp::ContractInt8));
}

bool EmitUint8(Node& node, ContractionDraft& draft) {
  return EmitBytes(node, draft, MIDGE_KERNEL(portable::ContractUint8),
                   MIDGE_KERNEL(dsp::ContractUint8));
}

bool EmitInt16x8(Node& node, ContractionDraft& draft) {
  ContractionParams& params = draft.params;
  const Type stored = draft.layer.bias.type;
  const bool narrow =
      stored == Type::kInt32 || (stored == Type::kAbsent && draft.declares_narrow_sums);
  // Early converters gave TRANSPOSE_CONV an int16 bias.
  const bool legacy = stored == Type::kInt16 && params.pairing == Pairing::kTransposedWindow;
  params.sums = narrow ? Sums::kNarrow : Sums::kWide;
  OutputScales scales;
  MIDGE_TRY(ReadIntegerOutput(node, draft, narrow || legacy ? stored : Type::kInt64, scales));
  MIDGE_OFFER(node, draft, scales);
  if (!HasDspExtras(node) || !scales.FitFastScales() || params.input_zero_point != 0 ||
      params.filter_zero_point != 0) {
    return EmitWithPlainScales(node, draft, MIDGE_KERNEL(portable::ContractInt16x8), scales);
  }
  if (!narrow && SumsAreSmall(node, params.filter_row, &draft.layer.bias)) {
    params.sums = Sums::kWideButSmall;
  }
  return EmitWithPanel(node, draft, MIDGE_KERNEL(dsp::ContractInt16x8), scales);
}

bool EmitInt16(Node& node, ContractionDraft& draft) {
  const Layer& layer = draft.layer;
  const Tensor* const tensors[] = {&layer.input, &layer.filter, &layer.output};
  for (const Tensor* tensor : tensors) {
    if (tensor->zero_point != 0) {
      return node.Fail(Reason::kNotSymmetric, *tensor, 0, tensor->zero_point);
    }
  }
  draft.params.sums = Sums::kWide;
  OutputScales scales;
  MIDGE_TRY(ReadIntegerOutput(node, draft, Type::kInt64, scales));
  if (scales.per_channel()) return node.Fail(Reason::kPerChannelInt16, layer.filter);
  const NamedKernel kernel =
      HasDspExtras(node) ? MIDGE_KERNEL(dsp::ContractInt16) : MIDGE_KERNEL(portable::ContractInt16);
  return EmitWithPlainScales(node, draft, kernel, scales);
}

}  // namespace midge
