// Resource variables. A handle is resolved during set-up, so each access is one copy.
#include "ops/flow.h"

namespace midge {

bool PrepareVarHandle(Node& node) {
  Tensor handle = node.output(0);
  return Flow(node).ProduceHandle(handle, node.OptionArray<char>(0), node.OptionArray<char>(1));
}

bool PrepareReadVariable(Node& node) {
  Flow flow(node);
  Tensor output = node.output(0);
  Ref state = Ref::kAbsent;
  return node.Produce(output, output.shape) && flow.StateOf(node.input(0), output, state) &&
         flow.Copy(state, output, output.bytes());
}

bool PrepareAssignVariable(Node& node) {
  Flow flow(node);
  const Tensor value = node.input(1);
  Ref state = Ref::kAbsent;
  return flow.StateOf(node.input(0), value, state) && flow.Copy(value, state, value.bytes());
}

}  // namespace midge
