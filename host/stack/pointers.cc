#include "stack/pointers.h"

#include <algorithm>

#include "midge/port.h"
#include "support/failure.h"
#include "support/text.h"

namespace midge::host::stack {
namespace {

// As a hint's caller, it stands for wherever Midge calls the application back.
constexpr std::string_view kAnyCallbackSite = "midge";
// As a hint's callee.
constexpr std::string_view kAnyContextFunction = "TfLiteContext";

}  // namespace

Functions FunctionsNamed(const Firmware& firmware, const std::string& pattern) {
  constexpr size_t kMostSuggestions = 5;
  Functions found;
  std::vector<std::string> similar;
  for (const auto& [start, function] : firmware.functions()) {
    if (function.Matches(pattern)) {
      found.insert(start);
    } else if (similar.size() < kMostSuggestions &&
               function.name().bare.find(pattern) != std::string::npos) {
      similar.push_back(function.name().bare);
    }
  }
  if (!found.empty()) return found;
  Fail("the firmware has no function named {}. {}", Printable(pattern),
       similar.empty() ? "If it was inlined or dropped, name its caller; `nm -C` lists them all."
                       : Printable("It has " + Join(similar, ", ") + "."));
}

Pointers::Pointers(Routines& routines, const StackHints& hints, Functions handlers)
    : routines_(routines),
      firmware_(routines.firmware()),
      handlers_(std::move(handlers)),
      constructors_(Constructors()),
      ports_(PortFunctions()) {
  for (const auto& [caller, callee] : hints.calls) {
    Functions callees;
    if (callee == kAnyContextFunction) {
      for (const uint32_t start : Taken()) {
        if (firmware_.functions().at(start).MatchesAny(ContextFunctions())) callees.insert(start);
      }
    } else if (!callee.empty()) {
      callees = FunctionsNamed(firmware_, callee);
    }
    if (caller == kAnyCallbackSite) {
      if (!callbacks_) callbacks_.emplace();
      callbacks_->insert(callees.begin(), callees.end());
      continue;
    }
    for (const uint32_t start : FunctionsNamed(firmware_, caller)) {
      hinted_[start].insert(callees.begin(), callees.end());
    }
  }
}

// Every function whose address lies in memory or is formed by code.
const Functions& Pointers::Taken() {
  if (taken_) return *taken_;
  Functions& taken = taken_.emplace();
  const auto note = [&](uint32_t word) {
    if (const Symbol* function = firmware_.FunctionAtPointer(word)) taken.insert(function->start);
    if (const Symbol* object = firmware_.ObjectAround(word))
      objects_pointed_into_.insert(object->start);
  };
  for (const Section& section : firmware_.sections()) {
    for (size_t offset = -section.start % 4; offset + 4 <= section.content.size(); offset += 4) {
      const uint32_t address = section.start + static_cast<uint32_t>(offset);
      const Line* line = section.code ? firmware_.LineAt(address) : nullptr;
      if (line == nullptr || line->is_data()) note(firmware_.Read(address).value_or(0));
    }
  }
  for (const auto& [start, function] : firmware_.functions()) {
    for (const uint32_t address : routines_.At(start).addresses) note(address);
  }
  return taken;
}

// A compiler may turn `table[n - 2]` into an index from an address in a neighbouring table. What
// gives that away is a table nearby into which nothing points.
std::optional<Functions> Pointers::InTableAt(uint32_t address) {
  constexpr uint32_t kNearBytes = 1024;
  const auto listed = FunctionsInTable(firmware_, address);
  if (!listed) return std::nullopt;
  Functions functions(listed->begin(), listed->end());
  Taken();
  const auto& objects = firmware_.objects();
  for (auto at = objects.lower_bound(address - std::min(address, kNearBytes));
       at != objects.end() && at->first < uint64_t{address} + kNearBytes; ++at) {
    if (objects_pointed_into_.count(at->first) != 0 || !firmware_.IsConstant(at->first)) continue;
    const auto more = FunctionsInTable(firmware_, at->first);
    // Only the core reads the vector table.
    if (more && std::count(more->begin(), more->end(), firmware_.entry()) == 0) {
      functions.insert(more->begin(), more->end());
    }
  }
  return functions;
}

// The function at the address, or those that the small constant there leads to.
void Pointers::AddPointedAt(uint32_t address, Functions& functions,
                            std::set<uint32_t>& seen) const {
  // The initial value of a local struct has no symbol.
  constexpr uint32_t kMostUnnamedBytes = 64;
  if (const Symbol* function = firmware_.FunctionAtPointer(address)) {
    // Where code starts at 0x80000000, INT32_MIN looks like a pointer to it.
    const bool is_vector =
        function->start == firmware_.entry() || handlers_.count(function->start) != 0;
    if (!is_vector) functions.insert(function->start);
    return;
  }
  if (!firmware_.IsConstant(address) || firmware_.FunctionAround(address) != nullptr) return;
  const Symbol* object = firmware_.ObjectAround(address);
  if (object != nullptr && !object->name().IsMidges() && !object->Matches("CSWTCH")) return;
  const auto next = firmware_.objects().upper_bound(address);
  Range range = {address, address + kMostUnnamedBytes};
  if (next != firmware_.objects().end()) range.end = std::min(range.end, next->first);
  if (object != nullptr) range = *object;
  if (range.start % 4 != 0 || !seen.insert(range.start).second) return;
  for (uint32_t at = range.start; range.Holds(at + 3); at += 4) {
    const uint32_t word = firmware_.Read(at).value_or(0);
    if (firmware_.FunctionAtPointer(word) != nullptr || firmware_.ObjectAround(word) != nullptr) {
      AddPointedAt(word, functions, seen);
    }
  }
}

Functions Pointers::DirectlyReached(uint32_t entry) {
  Functions reached = {entry};
  for (std::vector<uint32_t> pending = {entry}; !pending.empty();) {
    const Routine& routine = routines_.At(pending.back());
    pending.pop_back();
    for (const auto& [place, call] : routine.calls) {
      const auto callee = Only(call.target, Alternative::kAddress);
      if (callee && reached.insert(*callee & ~1U).second) pending.push_back(*callee & ~1U);
    }
  }
  return reached;
}

const Functions& Pointers::TakenIn(uint32_t scope) {
  const auto [known, is_new] = taken_in_.try_emplace(scope);
  Functions& taken = known->second;
  if (!is_new) return taken;
  const bool prepares = IsPrepare(firmware_.functions().at(scope));
  Functions searched;
  std::set<uint32_t> seen_objects;
  for (std::vector<uint32_t> pending = {scope}; !pending.empty();) {
    const uint32_t next = pending.back();
    pending.pop_back();
    Functions found;
    for (const uint32_t entry : DirectlyReached(next)) {
      if (!searched.insert(entry).second) continue;
      for (const uint32_t address : routines_.At(entry).addresses) {
        AddPointedAt(address, found, seen_objects);
      }
    }
    for (const uint32_t function : found) {
      const bool has_own_scope = prepares && IsKernel(firmware_.functions().at(function));
      if (taken.insert(function).second && !has_own_scope) pending.push_back(function);
    }
  }
  return taken;
}

// A function that never returns is a task or a handler.
bool Pointers::MayBeCallback(const Symbol& function) {
  return handlers_.count(function.start) == 0 && constructors_.count(function.start) == 0 &&
         !(ports_.count(function.start) != 0 && function.name().IsMidges()) &&
         !function.Matches("main") && routines_.At(function.start).returns;
}

const Functions& Pointers::Callbacks() {
  if (callbacks_) return *callbacks_;
  for (const uint32_t start : Taken()) {
    const Symbol& function = firmware_.functions().at(start);
    if (!function.name().parameters.empty() || !MayBeCallback(function)) continue;
    const Functions reached = DirectlyReached(start);
    const bool reenters = std::any_of(reached.begin(), reached.end(), [&](uint32_t entry) {
      const Symbol* callee = firmware_.FunctionAround(entry);
      return callee != nullptr && IsInvoke(*callee);
    });
    (reenters ? reentrant_callbacks_ : possible_callbacks_).insert(start);
  }
  return callbacks_.emplace(possible_callbacks_);
}

Functions Pointers::Constructors() const {
  Functions constructors;
  for (const std::string table : {"__preinit_array", "__init_array", "board_constructors"}) {
    const auto start = firmware_.AddressOf(table + "_start"),
               end = firmware_.AddressOf(table + "_end");
    for (uint32_t at = start.value_or(0); start && end && at < *end && firmware_.Read(at);
         at += 4) {
      constructors.insert(firmware_.Read(at).value_or(0) & ~1U);
    }
  }
  return constructors;
}

// A midge_port is known by its shape, because the application may have one of its own.
Functions Pointers::PortFunctions() const {
  constexpr uint32_t kFirstOptional = offsetof(midge_port, priority) / sizeof(void*);
  constexpr uint32_t kWords = sizeof(midge_port) / sizeof(void*);
  Functions found;
  for (const auto& [start, object] : firmware_.objects()) {
    Functions entries;
    for (uint32_t i = 0; i < kWords && object.end - start == kWords * 4; ++i) {
      const Symbol* function =
          firmware_.FunctionAtPointer(firmware_.Read(start + i * 4).value_or(0));
      if (function != nullptr) entries.insert(function->start);
      if (function == nullptr && i < kFirstOptional) break;
      if (i + 1 == kWords) found.merge(entries);
    }
  }
  return found;
}

void Pointers::AddByRule(const PointerRule& rule, const Symbol& caller, uint32_t scope,
                         Targets& targets) {
  const bool calls_back = rule.lead == Lead::kCallbacks;
  // A port's own functions call the application's clock, and nothing else through a pointer.
  if (rule.lead == Lead::kPorts && ports_.count(caller.start) == 0)
    targets.functions.insert(ports_.begin(), ports_.end());
  const bool in_scope = rule.lead == Lead::kInScope && scope != 0;
  Functions found = calls_back && hinted_.count(caller.start) == 0 ? Callbacks() : Functions();
  for (const uint32_t start : in_scope ? TakenIn(scope) : Taken()) {
    const Symbol& function = firmware_.functions().at(start);
    if (function.MatchesAny(rule.callees) && (!calls_back || MayBeCallback(function)))
      found.insert(start);
  }
  // No function of Midge's calls itself through a pointer.
  found.erase(caller.start);
  if (calls_back) targets.callbacks.insert(found.begin(), found.end());
  targets.functions.merge(found);
}

std::optional<Pointers::Targets> Pointers::Of(const Symbol& caller, uint32_t scope) {
  const auto [known, is_new] = known_.try_emplace({caller.start, scope});
  std::optional<Targets>& targets = known->second;
  if (!is_new) return targets;
  if (RunsConstructors(caller)) targets = Targets{constructors_};
  if (hinted_.count(caller.start) != 0) targets = Targets{hinted_.at(caller.start)};
  for (const PointerRule& rule : PointerRules()) {
    if (caller.MatchesAny(rule.callers))
      AddByRule(rule, caller, scope, targets ? *targets : targets.emplace());
  }
  if (!targets && scope != 0 && KeepsToItsScope(caller)) {
    const bool prepares = IsPrepare(firmware_.functions().at(scope));
    if (prepares && !HasFoldingFunction(firmware_)) return targets;
    targets.emplace().by_scope = true;
    for (const uint32_t start : TakenIn(scope)) {
      if (!prepares || !IsKernel(firmware_.functions().at(start))) targets->functions.insert(start);
    }
  }
  return targets;
}

}  // namespace midge::host::stack
