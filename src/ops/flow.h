// What control flow needs of the runtime, beyond a Node. A subgraph's steps are put in place at
// each call, with jumps round them, so invoke needs no recursion.
#pragma once

#include <stdint.h>

#include "ops/node.h"

namespace midge {

// A place between two steps.
struct Label {
  uint32_t link;
  uint32_t index;
};

// A resource variable. A handle is a constant whose place is this record.
struct Variable {
  uint32_t next;
  Ref container;
  Ref name;
  Ref data;
  uint32_t bytes;
  Type type;
  uint8_t unused[3];
};

class Flow {
 public:
  enum class Arguments : uint8_t { kNone, kInputsAfterFirst, kOutputs };

  explicit Flow(Node& node) : node_(node) {}

  // Checks that a subgraph exists, and takes and gives this many tensors.
  bool CheckSubgraph(int32_t subgraph, uint32_t inputs, uint32_t outputs);
  // Whether it gives back its input of that position untouched.
  [[nodiscard]] bool PassesThrough(int32_t subgraph, uint32_t position) const;
  // Appends its steps, with the node's tensors as its inputs.
  bool Inline(int32_t subgraph, Arguments arguments);
  // An output of the subgraph's latest call, which must have this type and this many elements.
  bool Result(int32_t subgraph, uint32_t position, Type type, uint32_t count, Ref& result);

  // Keeps a buffer alive until now.
  void Keep(Ref ref);
  bool Copy(Ref from, Ref to, uint32_t bytes);

  [[nodiscard]] Label Here() const;
  // `jump` names the new step, for SetTarget.
  bool EmitJump(NamedKernel kernel, Ref operand, Label& jump);
  void SetTarget(Label jump, Label target);

  // Makes the output a handle to the variable of that name.
  bool ProduceHandle(Tensor& output, Vector<char> container, Vector<char> name);
  // The state behind a handle. Its first use fixes its type and size.
  bool StateOf(const Tensor& handle, const Tensor& value, Ref& state);

 private:
  bool Pass(Scope& callee, int32_t parameter, const Tensor& argument);

  Node& node_;
};

}  // namespace midge
