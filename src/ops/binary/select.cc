// SELECT and SELECT_V2. Like TFLM, they copy elements and ignore quantisation.
#include "kernels/portable/compare.h"
#include "ops/binary/operands.h"

namespace midge {

bool PrepareSelect(Node& node) {
  Tensor inputs[] = {node.input(1), node.input(2), node.input(0)};
  Tensor& condition = inputs[2];
  Tensor output = node.output(0);
  MIDGE_TRY(node.RequireType(inputs[1], inputs[0].type) &&
            node.RequireType(output, inputs[0].type) && node.RequireType(condition, Type::kBool));
  // The older operator applies a vector of conditions to the first axis, not the last.
  Dims column;
  if (node.code() == BuiltinCode::SELECT && condition.rank() == 1 && inputs[0].rank() > 1) {
    MIDGE_TRY(node.RequireSize(condition, 0, inputs[0].dim(0)));
    column.Append(condition.shape[0]);
    while (column.rank < inputs[0].rank()) column.Append(1);
    condition.shape = column;
  }
  MIDGE_TRY(ProduceBroadcast(node, inputs, 3, output));
  if (output.count == 0) return true;
  portable::Walk walk;
  PlanWalk(inputs, 3, output, walk);
  const Ref operands[] = {inputs[0], inputs[1], condition, output};
  return node.EmitStep(MIDGE_KERNEL(portable::Select), &walk, operands, {UsedBytes(walk), 4});
}

}  // namespace midge
