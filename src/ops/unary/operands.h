// What the operators of one input have in common: their shape, their overlap and their step.
#pragma once

#include "ops/node.h"

namespace midge {

struct UnaryOperands {
  explicit UnaryOperands(const Node& node);

  // Gives the output the input's shape, and lets it take the input's place.
  bool Produce(Node& node);

  bool RequireQuantized(Node& node) const;
  // What turns a uint8 into an int8, and back; 0 for any other input.
  [[nodiscard]] uint8_t flip() const { return input.type == Type::kUint8 ? 0x80 : 0; }

  // These call Produce. The params start with a count, which they fill.
  // For a kernel whose operands are the input and the output.
  template <typename Params>
  MIDGE_INLINE bool Emit(Node& node, NamedKernel kernel, Params& params) {
    return EmitCounted(node, kernel, &params.count, {sizeof params, 2});
  }
  // For a kernel whose operands are those of portable::Map. It may become a table.
  template <typename Params>
  MIDGE_INLINE bool EmitMap(Node& node, NamedKernel kernel, Params& params) {
    return EmitCounted(node, kernel, &params.count, {sizeof params, 3});
  }

  // Looks each byte up in `table`, after Produce.
  bool EmitLookUp(Node& node, Ref table) const;

  Tensor input;
  Tensor output;

 private:
  bool EmitCounted(Node& node, NamedKernel kernel, uint32_t* params, Node::StepSize size);
  bool EmitTabulated(Node& node, NamedKernel kernel, uint32_t* params) const;
};

}  // namespace midge
