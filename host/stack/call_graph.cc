#include "stack/call_graph.h"

#include <algorithm>
#include <tuple>

#include "stack/scan.h"
#include "support/failure.h"
#include "support/text.h"

namespace midge::host::stack {
namespace {

constexpr size_t kLongestChain = 1000;
constexpr size_t kMostNodes = 1'000'000;

}  // namespace

bool CallGraph::Context::operator<(const Context& other) const {
  return std::tie(scope, resets, pointer_types, arguments, callbacks, calls_under_way) <
         std::tie(other.scope, other.resets, other.pointer_types, other.arguments, other.callbacks,
                  other.calls_under_way);
}

CallGraph::CallGraph(Routines& routines, Pointers& pointers, UsageFiles& usage,
                     const StackHints& hints, const SetUpPaths& paths)
    : routines_(routines),
      firmware_(routines.firmware()),
      pointers_(pointers),
      usage_(usage),
      paths_(paths) {
  for (const auto& [start, function] : firmware_.functions()) {
    if (const auto limit = CallLimit(function, paths)) limits_[start] = *limit;
  }
  for (const auto& [name, limit] : hints.recursions) {
    for (const uint32_t start : FunctionsNamed(firmware_, name)) limits_[start] = limit;
  }
  for (const auto& [name, bytes] : hints.assumptions) {
    // A function in ROM may have no symbol.
    const auto address = StartsWith(name, "0x") ? NumberIn(name) : firmware_.AddressOf(name);
    for (const uint32_t start :
         address ? Functions{*address & ~1U} : FunctionsNamed(firmware_, name)) {
      assumed_bytes_[start] = bytes;
    }
  }
}

const CallNode& CallGraph::Root(uint32_t entry) {
  Context context;
  const Symbol* function = firmware_.FunctionAround(entry);
  if (function != nullptr && IsKernel(*function)) context.scope = function->start;
  CallNode outside;
  return *Visit(entry, context, outside);
}

// NOLINTBEGIN(misc-no-recursion): at most kLongestChain deep.
const CallNode* CallGraph::Visit(uint32_t entry, Context context, CallNode& caller) {
  const auto limit = limits_.find(entry);
  if (limit != limits_.end()) {
    caller.depends_on_callers = true;
    if (++context.calls_under_way[entry] > limit->second) return nullptr;
  }
  if (independent_.count(entry) != 0) return independent_.at(entry);
  const auto [known, is_new] = in_context_.try_emplace({entry, context});
  if (!is_new) {
    const auto again = std::find(chain_.begin(), chain_.end(), known->second);
    if (again == chain_.end()) return known->second;
    std::vector<std::string> cycle;
    for (auto at = again; at != chain_.end(); ++at)
      cycle.push_back(firmware_.Describe((*at)->entry));
    caller.problems.push_back(
        fmt::format("recursion: {0} > {1}. If at most N calls of {1} can be under way, pass "
                    "--recursion '{1}=N'",
                    Join(cycle, " > "), cycle.front()));
    return nullptr;
  }
  if (chain_.size() >= kLongestChain || nodes_.size() >= kMostNodes) {
    Fail(
        "the calls nest more than {} deep, or have more than {} variants. Pass --assume for a "
        "function near {}.",
        Grouped(kLongestChain), Grouped(kMostNodes), Printable(firmware_.Describe(entry)));
  }

  CallNode& node = nodes_.emplace_back();
  node.entry = entry;
  known->second = &node;
  chain_.push_back(&node);
  Expand(node, context);
  chain_.pop_back();
  node.bounded &= node.problems.empty();
  if (!node.depends_on_callers) independent_[entry] = &node;
  return &node;
}

void CallGraph::Expand(CallNode& node, const Context& context) {
  if (assumed_bytes_.count(node.entry) != 0) {
    node.bytes = node.own_bytes = assumed_bytes_.at(node.entry);
    return;
  }
  const Routine& routine = routines_.At(node.entry);
  const size_t unseen = usage_.BytesBeyond(firmware_, node.entry, routine);
  node.bytes = node.own_bytes = routine.frame_bytes + unseen;
  node.allocates_on_stack = routine.allocates_on_stack;
  for (const auto& [address, what] : routine.obstacles) {
    node.problems.push_back(
        fmt::format("{} {}. If you know its need with all that it calls, pass --assume '{}=BYTES'",
                    firmware_.Describe(address), what, firmware_.Describe(node.entry)));
  }
  for (const auto& [place, call] : routine.calls) {
    AddCall(node, context, place.first, std::max(place.second, 0) + unseen, call);
  }
}

void CallGraph::AddCall(CallNode& node, const Context& context, uint32_t address, size_t depth,
                        const CallSite& call) {
  const Symbol* caller = firmware_.FunctionAround(address);
  const bool direct = Only(call.target, Alternative::kAddress).has_value();
  node.depends_on_callers |= !direct;
  std::optional<Pointers::Targets> targets;
  if (auto known = Known(call.target, context, false)) {
    targets = Pointers::Targets{std::move(*known)};
  }
  // A loop over an empty table of constructors seems to call whatever follows the table.
  const bool starts_up = caller != nullptr && RunsConstructors(*caller) && call.through_register;
  if (caller != nullptr && (!targets || starts_up)) targets = pointers_.Of(*caller, context.scope);
  if (!targets) {
    node.problems.push_back(fmt::format(
        "{} calls through a pointer. Name each function that it may reach with --calls "
        "'{}=FUNCTION'",
        firmware_.Describe(address), firmware_.Describe(caller ? caller->start : address)));
    return;
  }

  Context passed = context;
  passed.arguments.clear();
  passed.resets |= caller != nullptr && ResetsState(*caller);
  const Convention& convention = firmware_.is_arm() ? kArmConvention : kRiscVConvention;
  for (uint32_t i = 0; i < call.arguments.size(); ++i) {
    if (auto functions = Known(call.arguments[i], context, true)) {
      passed.arguments[convention.first_argument + i] = std::move(*functions);
    }
  }
  for (const uint32_t entry : targets->functions) {
    Context inner = passed;
    const auto function = firmware_.functions().find(entry);
    const bool named = function != firmware_.functions().end();
    if (named && caller != nullptr && IsRuledOut(*caller, function->second, paths_)) continue;
    if (targets->callbacks.count(entry) != 0) {
      if (!inner.callbacks.insert(entry).second) continue;
      inner.scope = 0;
      inner.resets = false;
    }
    if (named && !direct) {
      const bool begins_scope = IsKernel(function->second) || IsPrepare(function->second);
      const std::string& type = function->second.name().parameters;
      if (targets->by_scope) {
        if (entry == context.scope || !inner.pointer_types.insert(type).second) continue;
      } else if (begins_scope) {
        if (inner.resets && !FillsState(function->second)) continue;
        inner.scope = entry;
        inner.pointer_types.clear();
      }
    }
    const CallNode* callee = Visit(entry, std::move(inner), node);
    if (callee == nullptr) continue;
    node.callees.push_back(callee);
    node.bounded &= callee->bounded;
    node.depends_on_callers |= callee->depends_on_callers;
    if (depth + callee->bytes > node.bytes) {
      node.bytes = depth + callee->bytes;
      node.own_bytes = depth;
      node.deepest = callee;
    }
  }
}
// NOLINTEND(misc-no-recursion)

// An argument must be seen to be a function, or every number would make another context.
std::optional<Functions> CallGraph::Known(const Value& value, const Context& context,
                                          bool as_argument) const {
  if (value.empty()) return std::nullopt;
  Functions functions;
  for (const Alternative& one : value) {
    if (one == Alternative{Alternative::kNumber, 0}) continue;
    if (one.kind == Alternative::kAddress &&
        (!as_argument || firmware_.FunctionAtPointer(one.number))) {
      functions.insert(one.number & ~1U);
    } else if (one.kind == Alternative::kOnEntry && context.arguments.count(one.number) != 0) {
      const Functions& given = context.arguments.at(one.number);
      functions.insert(given.begin(), given.end());
    } else if (const auto table = one.kind == Alternative::kTableEntry
                                      ? pointers_.InTableAt(one.number)
                                      : std::nullopt) {
      functions.insert(table->begin(), table->end());
    } else {
      return std::nullopt;
    }
  }
  return as_argument && functions.empty() ? std::nullopt : std::optional(functions);
}

}  // namespace midge::host::stack
