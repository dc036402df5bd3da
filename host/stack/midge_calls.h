// What the analysis knows of Midge's own code: above all, where its calls through pointers lead.
#pragma once

#include <vector>

#include "stack/embedded_models.h"
#include "stack/firmware.h"

namespace midge::host::stack {

enum class Lead {
  kListed,
  // The callees may be the application's. Then so may be any of its C functions, whose symbols do
  // not show their parameters.
  kCallbacks,
  kInScope,  // Only those whose addresses the running prepare function takes.
  kPorts,    // The functions in any midge_port.
  kContext,  // As listed, and the list is ContextFunctions.
};

// All names are patterns for Name::Matches. A callee counts only if the firmware takes its address.
struct PointerRule {
  const char* calls;  // Pieces of the source's lines, by which a test knows what the rule covers.
  std::vector<const char*> callers;
  std::vector<const char*> callees;
  Lead lead = Lead::kListed;
};

// Every rule that names a function applies to it.
const std::vector<PointerRule>& PointerRules();

// What an operator that was written for TFLM can reach through its context.
const std::vector<const char*>& ContextFunctions();

// A kernel or a prepare function begins a scope.
bool IsKernel(const Symbol& function);
bool IsPrepare(const Symbol& function);

// Below these functions, the only steps that run are those that fill state.
bool ResetsState(const Symbol& function);
bool FillsState(const Symbol& kernel);

// Such code calls only pointers that were taken in its scope, and never one type of pointer from
// inside another of that type.
bool KeepsToItsScope(const Symbol& function);

// If link-time optimisation has inlined it, any pointer in a prepare function may be a kernel's.
bool HasFoldingFunction(const Firmware& firmware);

// How many calls of a function of Midge's can be under way at once, if that is limited.
std::optional<uint32_t> CallLimit(const Symbol& function, const SetUpPaths& paths);
bool IsRuledOut(const Symbol& caller, const Symbol& callee, const SetUpPaths& paths);

// Start-up code, whose pointers lead to the static constructors.
bool RunsConstructors(const Symbol& function);

bool IsInvoke(const Symbol& function);

}  // namespace midge::host::stack
