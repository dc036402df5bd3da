// Operators on bytes that a float function defines: ELU, GELU and EXP. Set-up fills their tables,
// as TFLM's does for ELU.
#include "kernels/portable/gelu.h"
#include "kernels/portable/map.h"
#include "ops/quantization.h"
#include "ops/unary/exact_exp.h"
#include "ops/unary/operands.h"

namespace midge {
namespace {

MIDGE_NOINLINE bool PrepareTable(Node& node, float (*function)(float)) {
  UnaryOperands operands(node);
  MIDGE_TRY(operands.RequireQuantized(node) && operands.Produce(node));
  const Tensor& input = operands.input;
  const Tensor& output = operands.output;
  Ref ref = Ref::kAbsent;
  auto* table = node.NewTable<uint8_t>(portable::kTableBytes, ref);
  const Range<int32_t> range = RangeOf(input.type);
  const float steps_per_unit = 1 / output.scale;
  for (int32_t value = range.min; table != nullptr && value <= range.max; ++value) {
    const float real = function(input.scale * static_cast<float>(value - input.zero_point));
    const int32_t steps = Clamp<int32_t>(RoundToInt32(Unfused(real * steps_per_unit)), -256, 256);
    table[value & 0xFF] =
        static_cast<uint8_t>(Clamp(steps + output.zero_point, range.min, range.max));
  }
  return operands.EmitLookUp(node, ref);
}

}  // namespace

bool PrepareExpInt8(Node& node) { return PrepareTable(node, ExactExp); }

bool PrepareEluInt8(Node& node) {
  return PrepareTable(node, [](float x) { return x < 0 ? ExactExp(x) - 1 : x; });
}

bool PrepareGeluBytes(Node& node) {
  if (node.Flag(0)) {
    return PrepareTable(node, [](float x) { return portable::Gelu(x, true, ExactExp); });
  }
  return PrepareTable(node, [](float x) { return portable::Gelu(x, false, ExactExp); });
}

}  // namespace midge
