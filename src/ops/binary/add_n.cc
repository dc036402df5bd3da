// ADD_N. A step takes a bounded number of inputs, and hands partial sums to the next.
#include "kernels/portable/add_n.h"
#include "kernels/portable/binary_quantized.h"
#include "ops/node.h"
#include "ops/quantization.h"

namespace midge {
namespace {

constexpr uint32_t kInputsPerStep = 24;

MIDGE_NOINLINE bool PrepareAddN(Node& node, NamedKernel kernel) {
  const Tensor first = node.input(0);
  Tensor output = node.output(0);
  MIDGE_TRY(node.Produce(output, first.shape));
  node.AllowOverlap(output, first, 0);
  const uint32_t total = node.input_count();
  portable::AddNParams params = {output.count, 0, 0, output.zero_point, {0, 0}};
  const bool quantized = first.type == Type::kInt8;
  if (quantized) {
    MIDGE_TRY(node.RequireQuantized(first) && node.RequireQuantized(output));
    // TFLM takes the zero point off once more than there are inputs.
    params.offset = -first.zero_point * static_cast<int32_t>(total + 1);
    params.scale = ScaleOfRatio(first.scale, 2.0F / (1 << portable::kSumHeadroom8), output.scale);
  }
  const Ref partial = total > kInputsPerStep ? node.Scratch(4 * output.count) : Ref::kAbsent;
  Ref operands[portable::kAddNFirstInput + kInputsPerStep];
  operands[0] = output;
  operands[1] = Ref::kAbsent;
  for (uint32_t index = 0; index < total;) {
    const Tensor input = node.input(index);
    if (!input.present()) return node.Fail(Reason::kMissingInput, 0, static_cast<int32_t>(index));
    MIDGE_TRY(node.RequireType(input, first.type) && node.RequireShape(input, first.shape));
    if (quantized && (input.scale != first.scale || input.zero_point != first.zero_point)) {
      return node.Fail(Reason::kAddendsDiffer, input);
    }
    operands[portable::kAddNFirstInput + params.input_count++] = input;
    if (++index != total && params.input_count != kInputsPerStep) continue;
    operands[2] = index == total ? Ref::kAbsent : partial;
    const auto operand_count =
        static_cast<uint16_t>(portable::kAddNFirstInput + params.input_count);
    MIDGE_TRY(node.EmitStep(kernel, &params, operands, {sizeof params, operand_count}));
    operands[1] = partial;
    params.input_count = 0;
  }
  return true;
}

}  // namespace

bool PrepareAddNFloat32(Node& node) {
  return PrepareAddN(node, MIDGE_KERNEL(portable::AddNFloat32));
}
bool PrepareAddNInt32(Node& node) { return PrepareAddN(node, MIDGE_KERNEL(portable::AddNInt32)); }
bool PrepareAddNInt8(Node& node) { return PrepareAddN(node, MIDGE_KERNEL(portable::AddNInt8)); }

}  // namespace midge
