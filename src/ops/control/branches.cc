// IF, WHILE and CALL_ONCE.
#include "kernels/portable/jump.h"
#include "ops/flow.h"

namespace midge {
namespace {

bool LowerBranch(Node& node, Flow& flow, int32_t subgraph) {
  MIDGE_TRY(flow.CheckSubgraph(subgraph, node.input_count() - 1, node.output_count()) &&
            flow.Inline(subgraph, Flow::Arguments::kInputsAfterFirst));
  for (uint32_t i = 0; i < node.output_count(); ++i) {
    const Tensor output = node.output(i);
    Ref result = Ref::kAbsent;
    MIDGE_TRY(flow.Result(subgraph, i, output.type, output.count, result) &&
              flow.Copy(result, output, output.bytes()));
  }
  return true;
}

// The node's outputs hold the loop's values. One that the body leaves alone needs no buffer.
bool StartLoop(Node& node, Flow& flow, int32_t body) {
  for (uint32_t i = 0; i < node.output_count(); ++i) {
    const Tensor input = node.input(i);
    Tensor output = node.output(i);
    MIDGE_TRY(node.RequireType(output, input.type));
    if (flow.PassesThrough(body, i)) {
      MIDGE_TRY(node.Alias(output, input.shape, input));
    } else {
      MIDGE_TRY(node.Produce(output, input.shape) && flow.Copy(input, output, output.bytes()));
    }
  }
  return true;
}

// Whether a result is one of the loop's own values, which another result may replace first.
bool IsLoopValue(const Node& node, Ref result) {
  for (uint32_t i = 0; i < node.output_count(); ++i) {
    if (node.output(i).ref == result) return true;
  }
  return false;
}

bool CarryResults(Node& node, Flow& flow, int32_t body) {
  // The scratch buffers of the first pass are numbered in a row, so the second can find them.
  auto spare = Ref::kAbsent;
  for (uint32_t pass = 0; pass < 2; ++pass) {
    for (uint32_t i = 0; i < node.output_count(); ++i) {
      const Tensor output = node.output(i);
      flow.Keep(output);
      if (flow.PassesThrough(body, i)) continue;
      Ref result = Ref::kAbsent;
      MIDGE_TRY(flow.Result(body, i, output.type, output.count, result));
      const bool staged = IsLoopValue(node, result);
      if (pass == 0 && staged) {
        const Ref scratch = node.Scratch(output.bytes());
        if (spare == Ref::kAbsent) spare = scratch;
        MIDGE_TRY(flow.Copy(result, scratch, output.bytes()));
      } else if (pass == 1) {
        MIDGE_TRY(flow.Copy(staged ? spare : result, output, output.bytes()));
        if (staged) spare = static_cast<Ref>(static_cast<uint32_t>(spare) + 1);
      }
    }
  }
  return true;
}

}  // namespace

bool PrepareIf(Node& node) {
  Flow flow(node);
  const Tensor condition = node.input(0);
  MIDGE_TRY(node.RequireCount(condition, 1));
  for (uint32_t i = 0; i < node.output_count(); ++i) {
    Tensor output = node.output(i);
    MIDGE_TRY(node.Produce(output, output.shape));
  }
  Label to_else{};
  Label to_end{};
  MIDGE_TRY(flow.EmitJump(MIDGE_KERNEL(portable::JumpUnless), condition, to_else) &&
            LowerBranch(node, flow, node.Option<int32_t>(0)) &&
            flow.EmitJump(MIDGE_KERNEL(portable::Jump), Ref::kAbsent, to_end));
  flow.SetTarget(to_else, flow.Here());
  MIDGE_TRY(LowerBranch(node, flow, node.Option<int32_t>(1)));
  flow.SetTarget(to_end, flow.Here());
  return true;
}

bool PrepareWhile(Node& node) {
  // Carrying the results compares each with every other.
  constexpr uint32_t kMaxLoopValues = 128;
  Flow flow(node);
  const auto condition = node.Option<int32_t>(0);
  const auto body = node.Option<int32_t>(1);
  const auto values = static_cast<int32_t>(node.input_count());
  if (node.input_count() > kMaxLoopValues)
    return node.Fail(Reason::kTooManyLoopValues, kMaxLoopValues, values);
  if (node.output_count() != node.input_count()) {
    return node.Fail(Reason::kLoopOutputs, values, static_cast<int32_t>(node.output_count()));
  }
  MIDGE_TRY(flow.CheckSubgraph(condition, node.input_count(), 1) &&
            flow.CheckSubgraph(body, node.input_count(), node.output_count()) &&
            StartLoop(node, flow, body));

  const Label start = flow.Here();
  Ref goes_on = Ref::kAbsent;
  Label to_end{};
  Label to_start{};
  MIDGE_TRY(flow.Inline(condition, Flow::Arguments::kOutputs) &&
            flow.Result(condition, 0, Type::kBool, 1, goes_on) &&
            flow.EmitJump(MIDGE_KERNEL(portable::JumpUnless), goes_on, to_end) &&
            flow.Inline(body, Flow::Arguments::kOutputs) && CarryResults(node, flow, body) &&
            flow.EmitJump(MIDGE_KERNEL(portable::Repeat), Ref::kAbsent, to_start));
  flow.SetTarget(to_start, start);
  flow.SetTarget(to_end, flow.Here());
  return true;
}

bool PrepareCallOnce(Node& node) {
  Flow flow(node);
  const auto subgraph = node.Option<int32_t>(0);
  Label to_end{};
  MIDGE_TRY(flow.CheckSubgraph(subgraph, 0, 0) &&
            flow.EmitJump(MIDGE_KERNEL(portable::JumpIfDone), node.State(1), to_end) &&
            flow.Inline(subgraph, Flow::Arguments::kNone));
  flow.SetTarget(to_end, flow.Here());
  return true;
}

}  // namespace midge
