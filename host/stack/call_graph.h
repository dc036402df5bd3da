// The calls that can happen below a function. One function may have several nodes, because where
// its pointers lead depends on who called it.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "stack/pointers.h"
#include "stack/usage_files.h"

namespace midge::host::stack {

struct CallNode {
  uint32_t entry = 0;
  size_t bytes = 0;      // With all that it calls.
  size_t own_bytes = 0;  // Its share of those.
  const CallNode* deepest = nullptr;
  std::vector<const CallNode*> callees;
  std::vector<std::string> problems;  // Its own.
  bool bounded = true;                // Neither it nor anything below has a problem.
  bool depends_on_callers = false;
  bool allocates_on_stack = false;
};

class CallGraph {
 public:
  CallGraph(Routines& routines, Pointers& pointers, UsageFiles& usage, const StackHints& hints,
            const SetUpPaths& paths);

  const CallNode& Root(uint32_t entry);

 private:
  struct Context {
    bool operator<(const Context& other) const;

    uint32_t scope = 0;
    bool resets = false;
    std::set<std::string> pointer_types;      // The parameter lists entered in this scope.
    std::map<uint32_t, Functions> arguments;  // The registers that are known to hold functions.
    Functions callbacks;  // Those under way. None is taken to be entered inside itself.
    std::map<uint32_t, uint32_t> calls_under_way;  // Of the functions that have a limit.
  };

  // Null if the call is beyond its function's limit.
  const CallNode* Visit(uint32_t entry, Context context, CallNode& caller);
  void Expand(CallNode& node, const Context& context);
  void AddCall(CallNode& node, const Context& context, uint32_t address, size_t depth,
               const CallSite& call);
  std::optional<Functions> Known(const Value& value, const Context& context,
                                 bool as_argument) const;

  Routines& routines_;
  const Firmware& firmware_;
  Pointers& pointers_;
  UsageFiles& usage_;
  const SetUpPaths paths_;
  std::map<uint32_t, uint32_t> limits_, assumed_bytes_;
  std::deque<CallNode> nodes_;
  std::map<uint32_t, const CallNode*> independent_;
  std::map<std::pair<uint32_t, Context>, const CallNode*> in_context_;
  std::vector<const CallNode*> chain_;
};

}  // namespace midge::host::stack
