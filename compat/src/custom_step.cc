// A custom node as a step of the plan. The subgraphs that it may call lie before that step, behind
// a jump, and each ends in a step that stops.
#include <string.h>

#include "custom_nodes.h"
#include "kernels/fixed_point.h"
#include "kernels/portable/jump.h"
#include "ops/flow.h"
#include "runtime/scope.h"

namespace midge::tflm {
namespace {

constexpr uint32_t kMaxOperands = 80;
constexpr uint32_t kMaxCallees = 8;

// A step's params are aligned to 4 bytes only.
template <typename T>
struct Unaligned {
  explicit Unaligned(T* pointer) { memcpy(words, &pointer, sizeof words); }
  [[nodiscard]] T* get() const {
    T* pointer = nullptr;
    memcpy(&pointer, words, sizeof words);
    return pointer;
  }

  uint32_t words[sizeof(void*) / 4];
};

// Operands: the inputs and outputs, the scratch buffers, and then each callee's ports.
struct Params {
  Unaligned<CustomNodes> nodes;
  Unaligned<CustomNode> node;
  uint32_t links[kMaxCallees];  // Only as many as there are callees are stored.
};

Outcome Stop(Call& /*call*/) { return Outcome::kStop; }

uint32_t CountCallees(const CustomNode& custom) {
  uint32_t count = 0;
  for (const Callee* callee = custom.callees; callee != nullptr; callee = callee->next) ++count;
  return count;
}

uint32_t CountOperands(const CustomNode& custom) {
  uint32_t count = custom.input_count() + custom.output_count();
  for (const ScratchRequest* at = custom.scratch; at != nullptr; at = at->next) ++count;
  for (const Callee* callee = custom.callees; callee != nullptr; callee = callee->next) {
    count += callee->input_count + callee->output_count;
  }
  return count;
}

bool LowerTensors(Node& node, const CustomNode& custom, Ref*& next) {
  const CustomOperand* operand = custom.operands;
  for (uint32_t i = 0; i < node.input_count(); ++i, ++operand) {
    const Tensor input = node.input(i);
    // The operator has prepared for this size, and set-up may have derived another.
    const Shape seen = ShapeOf(operand->eval.dims);
    MIDGE_TRY(!input.present() || node.RequireCount(input, Product(seen, 0, seen.size())));
    *next++ = input.ref;
  }
  for (uint32_t i = 0; i < node.output_count(); ++i, ++operand) {
    Tensor output = node.output(i);
    Scope& scope = node.scope();
    const Shape wanted = ShapeOf(operand->eval.dims);
    if (!scope.IsVariable(output)) {
      MIDGE_TRY(scope.CheckWritable(output) &&
                (SameShape(output.shape, wanted) || scope.Overrule(output, wanted)) &&
                node.Produce(output, wanted));
    } else if (!scope.IsDefined(output)) {
      MIDGE_TRY(node.ProduceState(output));
    }
    *next++ = output.ref;
  }
  return true;
}

// The ports get buffers that outlive all the callees' steps, so the calls may come in any order.
bool ReservePorts(Node& node, const Callee& callee, Ref*& next) {
  const Scope scope(node.scope().lowering(), callee.subgraph, nullptr);
  for (uint32_t i = 0; i < callee.input_count + callee.output_count; ++i) {
    MIDGE_TRY(scope.CheckPort(callee.ports[i].index));
    const Shape shape = ShapeOf(callee.ports[i].eval.dims);
    const uint32_t bits = BitsOf(scope.Read(callee.ports[i].index, true).type);
    *next++ = node.Scratch((Product(shape, 0, shape.size()) * bits + 7) / 8);
  }
  return true;
}

// With LowerNodes this recurses, at most kMaxNesting deep.
bool LowerCallee(Node& node, const Callee& callee, const Ref*& port) {
  Flow flow(node);
  MIDGE_TRY(flow.CheckSubgraph(static_cast<int32_t>(callee.subgraph), callee.input_count,
                               callee.output_count));
  Lowering& lowering = node.scope().lowering();
  Scope scope(lowering, callee.subgraph, &node.scope());
  MIDGE_TRY(scope.Forget());
  lowering.NoteGuess();
  const CustomOperand* operand = callee.ports;
  for (uint32_t i = 0; i < callee.input_count; ++i) {
    Tensor input = scope.Read(operand++->index, true);
    MIDGE_TRY(!lowering.failed() && scope.CheckWritable(input));
    // The operator may call again without filling its inputs anew.
    input.ref = *port++;
    scope.Define(input);
  }
  MIDGE_TRY(scope.LowerNodes() && lowering.Tick());
  lowering.subgraph = static_cast<uint16_t>(callee.subgraph);
  for (uint32_t i = 0; i < callee.output_count; ++i, ++operand) {
    Tensor result;
    const Shape seen = ShapeOf(operand->eval.dims);
    MIDGE_TRY(scope.ReadResult(operand->index, result) &&
              node.RequireCount(result, Product(seen, 0, seen.size())) &&
              flow.Copy(result, *port++, result.bytes()));
  }
  lowering.subgraph = static_cast<uint16_t>(node.subgraph_index());
  lowering.node = static_cast<uint16_t>(node.index());
  return node.EmitStep(MIDGE_KERNEL(Stop), &callee, port, {0, 0}) && lowering.Tick();
}

bool LowerCallees(Node& node, const CustomNode& custom, Ref*& next, uint32_t* links) {
  const Ref* port = next;
  for (const Callee* callee = custom.callees; callee != nullptr; callee = callee->next) {
    MIDGE_TRY(ReservePorts(node, *callee, next));
  }
  Flow flow(node);
  Label jump{};
  MIDGE_TRY(flow.EmitJump(MIDGE_KERNEL(portable::Jump), Ref::kAbsent, jump));
  for (const Callee* callee = custom.callees; callee != nullptr; callee = callee->next) {
    *links++ = flow.Here().link;
    MIDGE_TRY(LowerCallee(node, *callee, port));
  }
  flow.SetTarget(jump, flow.Here());
  return true;
}

}  // namespace

bool CustomNodes::Lower(Node& node) {
  static_assert(offsetof(Session, interpreter) == 0);
  Session& session = reinterpret_cast<Session&>(node.scope().lowering().interpreter);
  CustomNode* custom = session.custom_nodes->first_;
  while (custom->subgraph != node.subgraph_index() || custom->index != node.index()) {
    custom = custom->next;
  }
  const uint32_t operands = CountOperands(*custom);
  const uint32_t callees = CountCallees(*custom);
  if (operands > kMaxOperands || callees > kMaxCallees) {
    return SayOf(session.log, Message::kTooManyOperands, *custom->registration, kMaxOperands,
                 kMaxCallees);
  }

  Ref refs[kMaxOperands];
  Ref* next = refs;
  MIDGE_TRY(LowerTensors(node, *custom, next));
  for (const ScratchRequest* at = custom->scratch; at != nullptr; at = at->next) {
    *next++ = node.Scratch(at->bytes);
  }
  Params params = {Unaligned(session.custom_nodes), Unaligned(custom), {}};
  MIDGE_TRY(callees == 0 || LowerCallees(node, *custom, next, params.links));
  const size_t params_bytes = offsetof(Params, links) + callees * sizeof(uint32_t);
  node.SetRunsUserCode();
  return node.EmitStep(MIDGE_KERNEL(CustomNodes::Run), &params, refs,
                       {static_cast<uint16_t>(params_bytes), static_cast<uint16_t>(operands)});
}

Outcome CustomNodes::Run(Call& call) {
  const auto& params = call.params<Params>();
  CustomNodes& self = *params.nodes.get();
  CustomNode& custom = *params.node.get();
  uint32_t next = 0;
  for (; next < custom.input_count() + custom.output_count(); ++next) {
    custom.operands[next].eval.data.data = call.operand<uint8_t>(next);
  }
  for (ScratchRequest* at = custom.scratch; at != nullptr; at = at->next) {
    at->data = call.operand<uint8_t>(next++);
  }
  const uint32_t* link = params.links;
  for (Callee* callee = custom.callees; callee != nullptr; callee = callee->next) {
    callee->link = *link++;
    for (uint32_t i = 0; i < callee->input_count + callee->output_count; ++i) {
      callee->ports[i].eval.data.data = call.operand<uint8_t>(next++);
    }
  }

  // This node may lie in a subgraph that another one is calling.
  const Frame caller = self.frame_;
  const size_t temporary_bytes = self.temporary_bytes_;
  self.frame_ = {&custom, Phase::kInvoke};
  self.temporary_bytes_ = Max(temporary_bytes, self.SharedBytes());
  const TfLiteStatus status = custom.registration->invoke(&self.context_, &custom.node);
  self.frame_ = caller;
  self.temporary_bytes_ = temporary_bytes;
  return status == kTfLiteOk ? Outcome::kDone : call.Fail(Outcome::kCustomFailed, 0, status);
}

TfLiteStatus CustomNodes::InvokeSubgraph(int subgraph) {
  if (frame_.phase != Phase::kInvoke) Complain(Message::kSubgraphNotNamed, subgraph);
  const Callee* callee = frame_.phase == Phase::kInvoke ? FindCallee(subgraph) : nullptr;
  if (callee == nullptr) return kTfLiteError;
  const midge_interpreter& interpreter = session_.interpreter;
  Call call{};
  for (uint32_t link = callee->link;;) {
    link = *reinterpret_cast<const uint32_t*>(interpreter.spaces_[kPlanSpace] + link);
    const Step& step = StepAt(interpreter, link);
    call.begin = 0;
    call.end = step.units;
    const Outcome outcome = RunStep(interpreter, step, call);
    if (outcome == Outcome::kStop) return kTfLiteOk;
    if (outcome == Outcome::kJump) link = static_cast<uint32_t>(call.found);
    if (outcome < Outcome::kStop) continue;
    midge_status fault = StatusOf(ReasonOf(outcome), call.needed, call.found);
    fault.subgraph = step.subgraph;
    fault.node = step.node;
    return ReportFault(session_, fault);
  }
}

}  // namespace midge::tflm
