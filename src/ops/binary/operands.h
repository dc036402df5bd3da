// What the operators that broadcast have in common: their shapes, their walk and their step.
#pragma once

#include "kernels/portable/broadcast.h"
#include "ops/node.h"
#include "ops/pace.h"

namespace midge {

// Gives the output the shape to which the inputs broadcast, and lets it take the place of either
// of the first two.
bool ProduceBroadcast(Node& node, const Tensor* inputs, uint32_t input_count, Tensor& output);

// For an output that ProduceBroadcast has shaped, and that is not empty.
void PlanWalk(const Tensor* inputs, uint32_t input_count, const Tensor& output,
              portable::Walk& walk);

// The size of a walk without its unused axes.
inline uint16_t UsedBytes(const portable::Walk& walk) {
  return static_cast<uint16_t>(sizeof walk - sizeof walk.stored_axes + 4 * walk.axis_count);
}

// The tensors of a node with two inputs.
struct BinaryOperands {
  explicit BinaryOperands(const Node& node);

  // Both inputs and the output have one type.
  bool RequireOneType(Node& node) const;

  // These shape the output and append the step.
  bool Emit(Node& node, NamedKernel kernel);
  template <typename Operation>
  MIDGE_INLINE bool Emit(Node& node, NamedKernel kernel,
                         portable::Broadcasting<Operation>& params) {
    return EmitWithWalk(node, kernel, &params, params.walk);
  }

  // Appends the step, after ProduceBroadcast. `walk` ends the params, and is filled here.
  MIDGE_INLINE bool EmitProduced(Node& node, NamedKernel kernel, const void* params,
                                 portable::Walk& walk) const {
    if (output.count == 0) return true;
    PlanWalk(inputs, 2, output, walk);
    const uint32_t units =
        walk.axis_count != 0 ? portable::RowCount(walk) : (walk.length - 1) / walk.block() + 1;
    node.SetRange(units, output.count / units * element_cycles);
    const auto bytes = static_cast<uint16_t>(reinterpret_cast<const uint8_t*>(&walk) -
                                             static_cast<const uint8_t*>(params) + UsedBytes(walk));
    const Ref operands[] = {inputs[0], inputs[1], output};
    return node.EmitStep(kernel, params, operands, {bytes, 3});
  }

  Tensor inputs[2];
  Tensor output;
  uint32_t element_cycles = 0;  // With none given, the step's are guessed from its bytes.

 private:
  bool EmitWithWalk(Node& node, NamedKernel kernel, const void* params, portable::Walk& walk);
};

}  // namespace midge
