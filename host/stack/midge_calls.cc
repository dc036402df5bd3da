#include "stack/midge_calls.h"

#include "runtime/resolver.h"
#include "stack/scan.h"

namespace midge::host::stack {

const std::vector<PointerRule>& PointerRules() {
  static const std::vector<PointerRule> rules = {
#include "stack/pointer_rules.def"
  };
  return rules;
}

const std::vector<const char*>& ContextFunctions() {
  return std::find_if(PointerRules().begin(), PointerRules().end(),
                      [](const PointerRule& rule) { return rule.lead == Lead::kContext; })
      ->callees;
}

bool IsKernel(const Symbol& function) { return function.name().parameters == "(midge::Call&)"; }
bool IsPrepare(const Symbol& function) { return function.name().parameters == "(midge::Node&)"; }

bool ResetsState(const Symbol& function) {
  return IsOneOf(function.name().bare,
                 {"midge::Reset", "midge::ResetAndLeave", "tflite::ResetState"});
}

bool FillsState(const Symbol& kernel) { return kernel.Matches("midge::portable::Fill"); }

bool KeepsToItsScope(const Symbol& function) {
  return function.name().IsMidges() &&
         !function.MatchesAny({"midge::tflm::*", "midge::service::*", "midge::Lowering::*",
                               "midge::Scope::*", "midge::Node::*", "midge::Flow::*",
                               "midge::MapBuilder::*"});
}

bool HasFoldingFunction(const Firmware& firmware) {
  return std::any_of(
      firmware.functions().begin(), firmware.functions().end(),
      [](const auto& entry) { return entry.second.name().bare == "midge::Lowering::Evaluate"; });
}

std::optional<uint32_t> CallLimit(const Symbol& function, const SetUpPaths& paths) {
  // An operator for TFLM may have subgraphs too, and is itself prepared at the deepest level.
  if (function.name().bare == "midge::tflm::CustomNodes::Lower") return kMaxNesting + 1;
  if (function.name().bare != "midge::Flow::Inline") return std::nullopt;
  return paths.nests ? kMaxNesting : 0;
}

bool IsRuledOut(const Symbol& caller, const Symbol& callee, const SetUpPaths& paths) {
  const std::string &from = caller.name().bare, &to = callee.name().bare;
  if (to == "midge::Lowering::Evaluate") return !paths.folds;
  // Other ways to set up have other arenas, or always work on the stack.
  if (from == "midge_setup" && to == "midge::LowerOnStack") return !paths.outgrows_arena;
  return from == "midge::helium::OfferAsConv" && to == "midge::helium::OfferConv" &&
         !paths.swaps_filter;
}

bool RunsConstructors(const Symbol& function) {
  return function.name().bare == "board::RunMain" || function.name().bare == "__libc_init_array";
}

bool IsInvoke(const Symbol& function) {
  return function.MatchesAny({"midge::Invoke*", "midge_invoke*", "midge::service::DoWork",
                              "tflite::MicroInterpreter::Invoke*"});
}

}  // namespace midge::host::stack
