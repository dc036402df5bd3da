// SOFTMAX and LOG_SOFTMAX.
#include "kernels/portable/softmax.h"
#include "kernels/dsp/softmax.h"
#include "ops/quantization.h"
#include "ops/tuning.h"
#include "ops/unary/fixed_output.h"
#include "ops/unary/operands.h"

namespace midge {
namespace {

MIDGE_NOINLINE float BetaOf(const Node& node) {
  return node.code() == BuiltinCode::SOFTMAX ? node.Option<float>(0) : 1;
}

MIDGE_INLINE bool ProduceRows(Node& node, UnaryOperands& operands, uint32_t& depth) {
  MIDGE_TRY(node.RequireRank(operands.input, 1, kMaxRank) && operands.Produce(node));
  depth = operands.input.last_dim();
  return true;
}

// The output has `steps` to a unit, and `zero_point`.
bool CheckQuantization(Node& node, const UnaryOperands& operands, int32_t steps,
                       int32_t zero_point) {
  const Tensor& output = operands.output;
  MIDGE_TRY(node.RequireQuantized(operands.input));
  if (!portable::Within(output.scale * static_cast<float>(steps) - 1, 0.001F)) {
    return FailOnScale(node, output, steps);
  }
  const float beta = BetaOf(node);
  if (portable::FloatBits(beta) >= portable::kInfinityBits) {
    return node.Fail(Reason::kBadBeta, 0, portable::BitCast<int32_t>(beta));
  }

  return RequireZeroPoint(node, output, zero_point);
}

bool FillBytesParams(Node& node, UnaryOperands& operands, portable::SoftmaxParams& params) {
  const Range<int32_t> range = RangeOf(operands.output.type);
  const bool log = node.code() == BuiltinCode::LOG_SOFTMAX;

  MIDGE_TRY(CheckQuantization(node, operands, log ? 16 : range.max - range.min + 1,
                              log ? range.max : range.min));
  params.scale = ScaleOfRatio(operands.input.scale, BetaOf(node), 0x1p-26F);
  // TFLM refuses a scale this small. Every exponent is then within 2^-18 of 0.
  if (params.scale.shift < 0 || params.scale.multiplier == 0) params.scale = {1 << 30, 0};
  params.radius = static_cast<uint8_t>(Min<int32_t>((31 << 26) >> params.scale.shift, 255));
  params.flip = operands.flip() ^ 0x80;
  params.output_bits = operands.output.type == Type::kInt16 ? 16 : 8;
  return ProduceRows(node, operands, params.depth);
}

// For a tensor that is not empty.
MIDGE_INLINE void SetRangeOfRows(Node& node, const Tensor& input, uint32_t depth,
                                 uint32_t element_cycles) {
  node.SetRange(input.count / depth, depth * element_cycles);
}

bool EmitBytes(Node& node, const UnaryOperands& operands, NamedKernel kernel,
               const portable::SoftmaxParams& params, Ref scratch = Ref::kAbsent) {
  if (operands.input.count == 0) return true;
  SetRangeOfRows(node, operands.input, params.depth, CyclesOf(node.target(), Effort::kShare));
  return node.Emit(kernel, params, operands.input, operands.output, scratch);
}

// The params start with the depth, which this fills.
MIDGE_NOINLINE bool EmitWide(Node& node, UnaryOperands& operands, NamedKernel kernel,
                             uint32_t* params, uint16_t params_bytes) {
  MIDGE_TRY(ProduceRows(node, operands, *params));
  const Tensor& input = operands.input;
  if (input.count == 0) return true;
  SetRangeOfRows(node, input, *params,
                 input.type == Type::kFloat32 ? CyclesOf(node.target(), Effort::kCurve)
                                              : CyclesOf(node.target(), Effort::kInteger));
  const Ref refs[] = {input, operands.output};
  return node.EmitStep(kernel, params, refs, {params_bytes, 2});
}

MIDGE_NOINLINE bool PrepareFloat(Node& node, NamedKernel kernel) {
  UnaryOperands operands(node);
  portable::FloatSoftmaxParams params = {0, BetaOf(node)};
  return EmitWide(node, operands, kernel, &params.depth, sizeof params);
}

}  // namespace

bool PrepareSoftmaxBytes(Node& node) {
  UnaryOperands operands(node);
  portable::SoftmaxParams params;
  MIDGE_TRY(FillBytesParams(node, operands, params));
  if (!HasDspExtras(node)) {
    return EmitBytes(node, operands, MIDGE_KERNEL(portable::SoftmaxBytes), params);
  }
  // Working in place saves as much arena as the table takes.
  const bool tabulate = operands.input.count >= dsp::kSoftmaxScratchBytes;
  return EmitBytes(node, operands, MIDGE_KERNEL(dsp::SoftmaxBytes), params,
                   tabulate ? node.Scratch(dsp::kSoftmaxScratchBytes) : Ref::kAbsent);
}

bool PrepareLogSoftmaxBytes(Node& node) {
  UnaryOperands operands(node);
  portable::SoftmaxParams params;
  return FillBytesParams(node, operands, params) &&
         EmitBytes(node, operands, MIDGE_KERNEL(portable::LogSoftmaxBytes), params);
}

bool PrepareSoftmaxInt16(Node& node) {
  UnaryOperands operands(node);

  MIDGE_TRY(CheckQuantization(node, operands, 32768, 0));
  portable::SoftmaxParams params = {
      0, ScaleOfWideRatio(operands.input.scale, BetaOf(node), 10.0 / 65535), 0, 0, 16};
  return EmitWide(node, operands, MIDGE_KERNEL(portable::SoftmaxInt16), &params.depth,
                  sizeof params);
}

bool PrepareSoftmaxFloat32(Node& node) {
  return PrepareFloat(node, MIDGE_KERNEL(portable::SoftmaxFloat32));
}

bool PrepareLogSoftmaxFloat32(Node& node) {
  return PrepareFloat(node, MIDGE_KERNEL(portable::LogSoftmaxFloat32));
}

}  // namespace midge
