#include "ops/flow.h"

#include "kernels/fixed_point.h"
#include "kernels/portable/copy.h"
#include "kernels/portable/jump.h"
#include "runtime/resolver.h"
#include "runtime/scope.h"

namespace midge {
namespace {

int32_t Signed(uint32_t value) { return static_cast<int32_t>(value); }

Lowering& LoweringOf(const Node& node) { return node.scope().lowering(); }

Ref RefOf(const Model& model, Vector<char> text) {
  return text.size() == 0 ? Ref::kAbsent : MakeRef(kModelSpace, model.PositionOf(text.raw()));
}

Vector<char> TextAt(const Lowering& lowering, Ref ref) {
  if (ref == Ref::kAbsent) return {};
  return Vector<char>(reinterpret_cast<const uint32_t*>(lowering.ConstantAt(ref)));
}

}  // namespace

bool Flow::CheckSubgraph(int32_t subgraph, uint32_t inputs, uint32_t outputs) {
  Model& model = LoweringOf(node_).model;
  const auto index = static_cast<uint32_t>(subgraph);
  if (index >= model.subgraphs.size()) {
    return node_.Fail(Reason::kSubgraphIndex, Signed(model.subgraphs.size()), subgraph);
  }
  uint32_t depth = 0;
  for (const Scope* scope = &node_.scope(); scope != nullptr; scope = scope->caller(), ++depth) {
    if (scope->subgraph() == index) return node_.Fail(Reason::kRecursion, 0, subgraph);
  }
  MIDGE_TRY(LoweringOf(node_).Within(Reason::kNestedTooDeep, depth, kMaxNesting));
  if (model.Inputs(index).size() != inputs) {
    return node_.Fail(Reason::kSubgraphInputs, Signed(inputs), Signed(model.Inputs(index).size()));
  }
  return model.Outputs(index).size() == outputs ||
         node_.Fail(Reason::kSubgraphOutputs, Signed(outputs), Signed(model.Outputs(index).size()));
}

bool Flow::PassesThrough(int32_t subgraph, uint32_t position) const {
  Model& model = LoweringOf(node_).model;
  const auto index = static_cast<uint32_t>(subgraph);
  return model.Inputs(index)[position] == model.Outputs(index)[position];
}

bool Flow::Pass(Scope& callee, int32_t parameter, const Tensor& argument) {
  Lowering& lowering = callee.lowering();
  MIDGE_TRY(callee.CheckPort(parameter));
  Tensor tensor = callee.Read(parameter, true);
  MIDGE_TRY(!lowering.failed());
  if (callee.IsDefined(tensor) || callee.IsVariable(tensor)) {
    return lowering.Fail(Reason::kWrittenTwice, 0, 0, parameter);
  }
  if (tensor.type != argument.type) {
    return lowering.Fail(Reason::kWrongType, static_cast<int32_t>(argument.type), 0, parameter);
  }
  MIDGE_TRY(callee.Settle(tensor, argument.shape));
  tensor.ref = argument.ref;
  callee.Define(tensor);
  return true;
}

// With LowerNodes this recurses, at most kMaxNesting deep.
bool Flow::Inline(int32_t subgraph, Arguments arguments) {  // NOLINT(misc-no-recursion)
  Lowering& lowering = LoweringOf(node_);
  const auto index = static_cast<uint32_t>(subgraph);
  Scope callee(lowering, index, &node_.scope());
  MIDGE_TRY(!lowering.failed() && callee.Forget());
  // With no workspace the callee cannot see which of its inputs are constants or variables.
  lowering.NoteGuess();
  lowering.subgraph = static_cast<uint16_t>(index);
  lowering.node = Step::kNoNode;
  const Vector<int32_t> parameters = lowering.model.Inputs(index);
  for (uint32_t i = 0; i < parameters.size(); ++i) {
    MIDGE_TRY(Pass(callee, parameters[i],
                   arguments == Arguments::kOutputs ? node_.output(i) : node_.input(i + 1)));
  }
  MIDGE_TRY(callee.LowerNodes());
  lowering.subgraph = static_cast<uint16_t>(index);
  for (const int32_t output : lowering.model.Outputs(index)) {
    Tensor result;
    MIDGE_TRY(callee.ReadResult(output, result));
  }
  lowering.subgraph = static_cast<uint16_t>(node_.subgraph_index());
  lowering.node = static_cast<uint16_t>(node_.index());
  // The caller's next steps must not share a moment with the callee's last, which may overlap.
  return lowering.Tick();
}

bool Flow::Result(int32_t subgraph, uint32_t position, Type type, uint32_t count, Ref& result) {
  Lowering& lowering = LoweringOf(node_);
  const auto index = static_cast<uint32_t>(subgraph);
  MIDGE_TRY(lowering.AddWork(index + 16));
  const Tensor tensor =
      Scope(lowering, index, nullptr).Read(lowering.model.Outputs(index)[position]);
  result = tensor.ref;
  if (tensor.type != type) {
    return lowering.Fail(Reason::kResultType, static_cast<int32_t>(type),
                         static_cast<int32_t>(tensor.type), -1, position);
  }
  return tensor.count == count ||
         lowering.Fail(Reason::kResultCount, Signed(count), Signed(tensor.count), -1, position);
}

void Flow::Keep(Ref ref) { LoweringOf(node_).Touch(ref); }

bool Flow::Copy(Ref from, Ref to, uint32_t bytes) {
  return LoweringOf(node_).EmitCopy(from, to, bytes);
}

Label Flow::Here() const { return {LoweringOf(node_).step_link, LoweringOf(node_).step_count}; }

bool Flow::EmitJump(NamedKernel kernel, Ref operand, Label& jump) {
  Lowering& lowering = LoweringOf(node_);
  const uint32_t turns = lowering.config.options.max_loop_turns;
  const portable::JumpParams params{0, 0, turns != 0 ? turns : uint32_t{MIDGE_DEFAULT_LOOP_TURNS}};
  MIDGE_TRY(node_.Emit(kernel, params, operand));
  jump = {lowering.step_link, lowering.step_count - 1};
  return true;
}

void Flow::SetTarget(Label jump, Label target) {
  Lowering& lowering = LoweringOf(node_);
  if (!lowering.arena.building() || lowering.failed()) return;
  auto& params =
      lowering.arena.At<portable::JumpParams>(jump.link + uint32_t{sizeof(Step) + sizeof(Ref)});
  params.link = target.link;
  params.index = target.index;
  lowering.Record(&Recorder::OnJump, jump.index, target.index);
}

bool Flow::ProduceHandle(Tensor& output, Vector<char> container, Vector<char> name) {
  Lowering& lowering = LoweringOf(node_);
  MIDGE_TRY(node_.RequireCount(output, 1));
  uint32_t offset = lowering.variables;
  while (offset != 0) {
    const Variable& variable = lowering.arena.At<Variable>(offset);
    MIDGE_TRY(lowering.AddWork(1 + (name.size() + container.size()) / 16));
    if (Equals(TextAt(lowering, variable.name), name) &&
        Equals(TextAt(lowering, variable.container), container)) {
      break;
    }
    offset = variable.next;
  }
  output.ref = MakeRef(kPlanSpace, offset);
  if (offset == 0) {
    auto* variable =
        reinterpret_cast<Variable*>(lowering.NewTable(sizeof(Variable), 4, true, output.ref));
    if (variable == nullptr) return !lowering.failed();
    *variable = {lowering.variables,
                 RefOf(lowering.model, container),
                 RefOf(lowering.model, name),
                 Ref::kAbsent,
                 0,
                 Type::kAbsent,
                 {}};
    lowering.variables = OffsetOf(output.ref);
  }
  node_.scope().Define(output);
  return true;
}

bool Flow::StateOf(const Tensor& handle, const Tensor& value, Ref& state) {
  Lowering& lowering = LoweringOf(node_);
  // With no workspace there are no records, and each use counts as a variable of its own.
  Variable unrecorded{};
  Variable* variable = lowering.arena.has_workspace() ? nullptr : &unrecorded;
  for (uint32_t at = lowering.variables; variable == nullptr;
       at = lowering.arena.At<Variable>(at).next) {
    if (at == 0) return node_.Fail(Reason::kNotHandle, handle);
    MIDGE_TRY(lowering.AddWork(1));
    if (handle.ref == MakeRef(kPlanSpace, at)) variable = &lowering.arena.At<Variable>(at);
  }
  if (variable->data == Ref::kAbsent) {
    variable->bytes = value.bytes();
    variable->type = value.type;
    MIDGE_TRY(lowering.NewVariable(value, variable->data));
  }
  state = variable->data;
  return node_.RequireType(value, variable->type) &&
         (value.bytes() == variable->bytes ||
          node_.Fail(Reason::kVariableSize, value, Signed(variable->bytes), Signed(value.bytes())));
}

}  // namespace midge
