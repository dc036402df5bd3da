#include "ops/unary/operands.h"

#include "kernels/portable/map.h"

namespace midge {
namespace {

// From about here, filling a table and looking up beats computing each element. Working in place
// also saves more arena than the table's scratch takes. A lasting table would be faster still, but
// a long chain of them would need more arena than TFLM does.
constexpr uint32_t kLeastForTable = 352;

}  // namespace

UnaryOperands::UnaryOperands(const Node& node) : input(node.input(0)), output(node.output(0)) {}

bool UnaryOperands::Produce(Node& node) {
  MIDGE_TRY(node.Produce(output, input.shape));
  const uint32_t from = input.element_bytes();
  const uint32_t to = output.element_bytes();
  // Only bytes may alias another type; otherwise a compiler could move a load past a store.
  if (input.type == output.type || from == 1 || to == 1) {
    node.AllowOverlap(output, input, to > from ? (to - from) * input.count : 0);
  }
  return true;
}

bool UnaryOperands::RequireQuantized(Node& node) const {
  return node.RequireQuantized(input) && node.RequireQuantized(output);
}

bool UnaryOperands::EmitLookUp(Node& node, Ref table) const {
  if (input.count == 0) return true;
  node.SetRange(input.count, CyclesOf(node.target(), Effort::kLookUp));
  const Ref operands[] = {input, output, table};
  return node.EmitStep(MIDGE_KERNEL(portable::LookUp), nullptr, operands, {0, 3});
}

bool UnaryOperands::EmitElements(Node& node, NamedKernel kernel, Effort effort, const void* params,
                                 Node::StepSize size) {
  MIDGE_TRY(Produce(node));
  if (input.count == 0) return true;
  Ref operands[] = {input, output, Ref::kAbsent};
  if (size.operand_count == 3 && input.element_bytes() == 1 && output.element_bytes() == 1) {
    if (node.target().compiled) return EmitTabulated(node, kernel, params);
    if (input.count >= kLeastForTable) {
      operands[2] = node.Scratch(portable::kTableBytes);
      effort = Effort::kLookUp;
    }
  }
  node.SetRange(input.count, CyclesOf(node.target(), effort));
  return node.EmitStep(kernel, params, operands, size);
}

// Runs the kernel here and now, on every byte.
bool UnaryOperands::EmitTabulated(Node& node, NamedKernel kernel, const void* params) const {
  Ref ref = Ref::kAbsent;
  auto* table = reinterpret_cast<uint8_t*>(node.NewTable<uint32_t>(portable::kTableBytes / 4, ref));
  if (table != nullptr) {
    portable::FillWithIndices(table);
    uint8_t* const spaces[] = {nullptr, table};
    const Ref operands[] = {MakeRef(1, 0), MakeRef(1, 0), Ref::kAbsent};
    Call call = {};
    call.raw_params = params;
    call.operands = operands;
    call.spaces = spaces;
    call.end = portable::kTableBytes;
    kernel.function(call);
  }
  return EmitLookUp(node, ref);
}

}  // namespace midge
