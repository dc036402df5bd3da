// What the operators of one input have in common: their shape, their overlap and their step.
#pragma once

#include "ops/node.h"
#include "ops/pace.h"

namespace midge {

struct UnaryOperands {
  explicit UnaryOperands(const Node& node);

  // Gives the output the input's shape, and lets it take the input's place.
  bool Produce(Node& node);

  bool RequireQuantized(Node& node) const;
  // What turns a uint8 into an int8, and back; 0 for any other input.
  [[nodiscard]] uint8_t flip() const { return input.type == Type::kUint8 ? 0x80 : 0; }

  // These call Produce. The step's range is of elements.
  // For a kernel whose operands are the input and the output.
  template <typename Params>
  MIDGE_INLINE bool Emit(Node& node, NamedKernel kernel, Effort effort, const Params& params) {
    return EmitElements(node, kernel, effort, &params, {sizeof params, 2});
  }
  MIDGE_INLINE bool Emit(Node& node, NamedKernel kernel, Effort effort) {
    return EmitElements(node, kernel, effort, nullptr, {0, 2});
  }
  // For a kernel whose operands are those of portable::Map. It may become a table.
  template <typename Params>
  MIDGE_INLINE bool EmitMap(Node& node, NamedKernel kernel, const Params& params) {
    return EmitElements(node, kernel, Effort::kInteger, &params, {sizeof params, 3});
  }

  // Looks each byte up in `table`, after Produce.
  bool EmitLookUp(Node& node, Ref table) const;

  Tensor input;
  Tensor output;

 private:
  bool EmitElements(Node& node, NamedKernel kernel, Effort effort, const void* params,
                    Node::StepSize size);
  bool EmitTabulated(Node& node, NamedKernel kernel, const void* params) const;
};

}  // namespace midge
