#include "cli/stack_printing.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/printing.h"
#include "stack/curve.h"
#include "stack/headroom.h"
#include "support/text.h"

namespace midge::host {
namespace {

const RootBound& Deepest(const std::vector<RootBound>& roots) {
  return *std::max_element(roots.begin(), roots.end(), [](const RootBound& a, const RootBound& b) {
    return a.bytes < b.bytes;
  });
}

std::string ChainText(const RootBound& root) {
  std::vector<TextRow> rows = {{"frame", "depth", "deepest chain"}};
  size_t depth = 0;
  for (const ChainLink& link : root.chain) {
    rows.push_back({Grouped(link.bytes), Grouped(depth += link.bytes), Printable(link.function)});
  }
  return TextTable(">><", rows) + "\n";
}

std::string TotalsText(const StackBound& bound) {
  std::vector<TextRow> rows;
  const auto add = [&](const char* name, std::optional<size_t> bytes, const std::string& meaning) {
    rows.push_back({name, bytes ? Grouped(*bytes) : "no bound", Printable(meaning)});
  };
  for (const RootBound& root : bound.roots) add("calls", root.bytes, "from " + root.function);
  for (const RootBound& handler : bound.interrupts) add("handler", handler.bytes, handler.function);
  if (bound.bytes && !bound.interrupts.empty()) {
    add("interrupts", bound.interrupt_bytes,
        fmt::format("the handlers that nest, each with a frame of {}",
                    bound.exception_frame_bytes));
  }
  if (bound.context_switch_bytes != 0)
    add("context", bound.context_switch_bytes, "saved when the task is preempted");
  add("stack", bound.bytes, bound.bytes ? "bytes at most" : "");
  if (bound.bytes) add("recommended", bound.recommended_bytes, "bytes, which stay under 80% full");
  return TextTable("<><", rows);
}

JsonList ChainJson(const RootBound& root) {
  JsonList chain;
  for (const ChainLink& link : root.chain) {
    chain.emplace_back(JsonObject{{"function", link.function}, {"bytes", link.bytes}});
  }
  return chain;
}

JsonList RootsJson(const std::vector<RootBound>& roots) {
  JsonList list;
  for (const RootBound& root : roots) {
    list.emplace_back(
        JsonObject{{"function", root.function}, {"bytes", root.bytes}, {"chain", ChainJson(root)}});
  }
  return list;
}

JsonList DepthsJson(const std::vector<StackDepth>& depths) {
  JsonList list;
  for (const StackDepth& depth : depths) {
    list.emplace_back(JsonObject{{"index", depth.index},
                                 {"bytes", depth.bytes},
                                 {"subgraph", depth.subgraph},
                                 {"node", depth.node}});
  }
  return list;
}

}  // namespace

std::string BoundText(const StackBound& bound) {
  std::string remarks;
  const auto remark = [&](const std::string& line) { remarks += Printable(line) + "\n"; };
  for (const std::string& problem : bound.problems) remark("No bound: " + problem);
  for (const Allocation& allocation : bound.allocations) {
    remark(fmt::format("{} reaches {}: {}", allocation.in_invoke ? "Invoke" : "Other code",
                       allocation.function, Join(allocation.chain, " > ")));
  }
  if (bound.frames_cross_checked != 0) {
    remark(fmt::format("Cross-checked {} with .su files; {} differ.",
                       Counted(bound.frames_cross_checked, "frame"), bound.mismatches.size()));
  }
  for (const FrameMismatch& mismatch : bound.mismatches) {
    remark(fmt::format("  {}: {} B in the code and {} B by the compiler; the larger counts.",
                       mismatch.function, mismatch.disassembly_bytes, mismatch.compiler_bytes));
  }
  for (const std::string& note : bound.notes) remark(note);
  return (bound.bytes ? ChainText(Deepest(bound.roots)) : "") + TotalsText(bound) +
         (remarks.empty() ? "" : "\n" + remarks);
}

JsonObject BoundJson(const StackBound& bound) {
  JsonList allocations, mismatches;
  for (const Allocation& allocation : bound.allocations) {
    allocations.emplace_back(JsonObject{{"function", allocation.function},
                                        {"in_invoke", allocation.in_invoke},
                                        {"chain", allocation.chain}});
  }
  for (const FrameMismatch& mismatch : bound.mismatches) {
    mismatches.emplace_back(JsonObject{{"function", mismatch.function},
                                       {"disassembly_bytes", mismatch.disassembly_bytes},
                                       {"compiler_bytes", mismatch.compiler_bytes}});
  }
  const auto if_bounded = [&](size_t bytes) { return bound.bytes ? Json(bytes) : Json(); };
  return {{"stack_bytes", bound.bytes},
          {"any_model_stack_bytes", bound.any_model_bytes},
          {"recommended_bytes", if_bounded(bound.recommended_bytes)},
          {"interrupt_bytes", if_bounded(bound.interrupt_bytes)},
          {"context_switch_bytes", bound.context_switch_bytes},
          {"exception_frame_bytes", bound.exception_frame_bytes},
          {"roots", RootsJson(bound.roots)},
          {"interrupts", RootsJson(bound.interrupts)},
          {"problems", bound.problems},
          {"allocations", allocations},
          {"frames_cross_checked", bound.frames_cross_checked},
          {"mismatches", mismatches},
          {"notes", bound.notes}};
}

std::string DeepestPlace(const MeasuredStack& stack) {
  StackDepth deepest = {0, 0, -1, -1};
  for (const StackDepth& depth : stack.steps.empty() ? stack.samples : stack.steps) {
    if (depth.bytes > deepest.bytes) deepest = depth;
  }
  if (deepest.node < 0) return "";
  return fmt::format("The deepest in a run was {} B, in {}.", Grouped(deepest.bytes),
                     NodeText(deepest));
}

std::string MeasuredText(const MeasuredStack& stack) {
  std::vector<TextRow> steps = {{"step", "node", "bytes", "share"}};
  for (const StackDepth& step : stack.steps) {
    steps.push_back({std::to_string(step.index), NodeText(step), Grouped(step.bytes),
                     Percent(Ratio(step.bytes, stack.size))});
  }
  const std::string curve = StackCurveText(stack);
  return (curve.empty() ? "" : curve + "\n") +
         (stack.steps.empty() ? "" : TextTable("><>>", steps) + "\n") +
         fmt::format("{} of {} bytes used ({})\n", Grouped(stack.used), Grouped(stack.size),
                     Percent(Ratio(stack.used, stack.size)));
}

JsonObject MeasuredJson(const MeasuredStack& stack) {
  return {{"stack_bytes", stack.used},
          {"size_bytes", stack.size},
          {"tight", IsTight(stack.used, stack.size)},
          {"steps", DepthsJson(stack.steps)},
          {"samples", DepthsJson(stack.samples)}};
}

}  // namespace midge::host
