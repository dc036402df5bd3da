// Finds the functions that a call may reach where its own code does not show them.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "stack/bound.h"
#include "stack/midge_calls.h"
#include "stack/routine.h"

namespace midge::host::stack {

using Functions = std::set<uint32_t>;  // By their first addresses.

// Fails if there is none, and says which names come close.
Functions FunctionsNamed(const Firmware& firmware, const std::string& pattern);

class Pointers {
 public:
  Pointers(Routines& routines, const StackHints& hints, Functions handlers);

  struct Targets {
    Functions functions;
    Functions callbacks = {};  // Those of them that may be the application's.
    bool by_scope = false;     // No rule names the caller, so these are all that the scope takes.
  };
  // `scope` is the kernel or prepare function that is running, or 0.
  std::optional<Targets> Of(const Symbol& caller, uint32_t scope);

  // For a call through a word of the constant table that is indexed from this address.
  std::optional<Functions> InTableAt(uint32_t address);

  // The C functions that were counted as callbacks, and those that were taken to be none.
  const Functions& possible_callbacks() const { return possible_callbacks_; }
  const Functions& reentrant_callbacks() const { return reentrant_callbacks_; }

 private:
  const Functions& Taken();
  const Functions& TakenIn(uint32_t scope);
  void AddPointedAt(uint32_t address, Functions& functions, std::set<uint32_t>& seen) const;
  Functions DirectlyReached(uint32_t entry);
  const Functions& Callbacks();
  Functions Constructors() const;
  bool MayBeCallback(const Symbol& function);
  Functions PortFunctions() const;
  void AddByRule(const PointerRule& rule, const Symbol& caller, uint32_t scope, Targets& targets);

  Routines& routines_;
  const Firmware& firmware_;
  const Functions handlers_, constructors_, ports_;
  std::map<uint32_t, Functions> hinted_;
  std::optional<Functions> callbacks_;
  std::optional<Functions> taken_;
  std::set<uint32_t> objects_pointed_into_;  // Found with taken_.
  std::map<uint32_t, Functions> taken_in_;
  std::map<std::pair<uint32_t, uint32_t>, std::optional<Targets>> known_;
  Functions possible_callbacks_, reentrant_callbacks_;
};

}  // namespace midge::host::stack
