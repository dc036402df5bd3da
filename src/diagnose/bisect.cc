// A trial runs only a window of the nodes, counted in the order in which a run meets them. The
// search first moves the window's end down, and then its start up, as far as the fault stays.
#include "midge/bisect.h"

#include "runtime/crc32.h"

namespace midge {
namespace {

enum class Phase : uint32_t { kAllNodes, kNoNodes, kEnd, kStart, kFound, kNoFault, kNotTheModel };

// Changes only between trials.
struct Search {
  Phase phase;
  uint32_t trials;
  // The narrowest window that failed, and the nodes at its two ends.
  uint32_t start;
  uint32_t end;
  midge_node_id origin;
  midge_node_id trigger;
  // The closest end, or later start, with which a trial passed.
  uint32_t passing;
};

struct Trial {
  uint32_t start;
  uint32_t end;
  midge_node_id first_run;
  midge_node_id last_run;  // The furthest.
  uint32_t reached;        // Its place, plus one.
  uint32_t passed;
  uint32_t met;  // Nodes in this run so far.
  midge_node_id current;
};

struct State {
  Search search;
  uint32_t crc;
  Trial trial;
};
static_assert(sizeof(State) == sizeof(midge_bisection::private_));

constexpr uint32_t kPassed = 0x50415353;
constexpr uint32_t kFormat = 1;  // Seeds the CRC, so that another release's state starts anew.
constexpr midge_node_id kNoNode = {-1, -1};

State& StateOf(midge_bisection* bisection) {
  return *reinterpret_cast<State*>(bisection->private_);
}

uint32_t CrcOf(const Search& search) { return Crc32(&search, sizeof search, kFormat); }

bool Is(const midge_node_id& node, const midge_step& step) {
  return node.node == step.node && node.subgraph == step.subgraph;
}

void SkipListed(midge_monitor* self, midge_event* event) {
  if (event->moment != MIDGE_STEP_BEGINS) return;
  const auto& skipper = *reinterpret_cast<midge_skipper*>(self);
  for (size_t i = 0; i < skipper.count_; ++i) event->skip |= Is(skipper.nodes_[i], event->step);
}

void SkipOutsideWindow(midge_monitor* self, midge_event* event) {
  Trial& trial = StateOf(reinterpret_cast<midge_bisection*>(self)).trial;
  if (event->moment == MIDGE_RUN_BEGINS) trial.met = 0;
  if (event->moment != MIDGE_STEP_BEGINS) return;
  if (trial.met == 0 || !Is(trial.current, event->step)) ++trial.met;
  trial.current = {event->step.subgraph, event->step.node};
  if (trial.met <= trial.start || trial.met > trial.end) {
    event->skip = true;
  } else if (trial.met > trial.reached) {
    if (trial.reached == 0) trial.first_run = trial.current;
    trial.last_run = trial.current;
    trial.reached = trial.met;
  }
}

void Judge(Search& search, const Trial& trial) {
  const bool passed = trial.passed == kPassed;
  // A failure with no node run says nothing of any node.
  if (!passed && trial.reached == 0) {
    search.phase = Phase::kNotTheModel;
    return;
  }
  if (passed) {
    search.passing = search.phase == Phase::kStart ? trial.start : trial.end;
  } else {
    search.start = trial.start;
    search.origin = trial.first_run;
    if (search.phase != Phase::kStart) {
      search.end = trial.reached;
      search.trigger = trial.last_run;
    }
  }
  if (search.phase == Phase::kAllNodes) {
    search.phase = passed ? Phase::kNoFault : Phase::kNoNodes;
    return;
  }
  if (search.phase == Phase::kNoNodes) search.phase = Phase::kEnd;
  if (search.phase == Phase::kEnd && search.end <= search.passing + 1) {
    search.phase = Phase::kStart;
    search.passing = search.end;
  }
  if (search.phase == Phase::kStart && search.passing <= search.start + 1) {
    search.phase = Phase::kFound;
  }
}

Trial NextTrial(const Search& search) {
  Trial trial = {};
  if (search.phase == Phase::kAllNodes) trial.end = UINT32_MAX;
  if (search.phase == Phase::kEnd) trial.end = search.passing + (search.end - search.passing) / 2;
  if (search.phase == Phase::kStart) {
    trial.start = search.start + (search.passing - search.start) / 2;
    trial.end = search.end;
  }
  return trial;
}

}  // namespace
}  // namespace midge

using namespace midge;

midge_monitor* midge_skip_nodes(midge_skipper* skipper, const midge_node_id* nodes, size_t count) {
  skipper->monitor_.notify = SkipListed;
  skipper->nodes_ = nodes;
  skipper->count_ = count;
  return &skipper->monitor_;
}

midge_monitor* midge_bisect_next(midge_bisection* bisection) {
  State& state = StateOf(bisection);
  Search& search = state.search;
  if (state.crc != CrcOf(search)) {
    search = {};
  } else if (search.phase < Phase::kFound) {
    Judge(search, state.trial);
  }
  const bool goes_on = search.phase < Phase::kFound;
  if (goes_on) ++search.trials;
  state.trial = NextTrial(search);
  state.crc = CrcOf(search);
  bisection->monitor_.notify = SkipOutsideWindow;
  return goes_on ? &bisection->monitor_ : nullptr;
}

void midge_bisect_pass(midge_bisection* bisection) { StateOf(bisection).trial.passed = kPassed; }

midge_bisect_result midge_bisect_result_of(const midge_bisection* bisection) {
  const State& state = StateOf(const_cast<midge_bisection*>(bisection));
  const Search& search = state.search;
  if (state.crc != CrcOf(search)) return {MIDGE_BISECT_SEARCHING, kNoNode, kNoNode, 0};
  if (search.phase == Phase::kFound) {
    return {MIDGE_BISECT_FOUND, search.trigger, search.origin, search.trials};
  }
  const midge_bisect_outcome outcome = search.phase == Phase::kNoFault ? MIDGE_BISECT_NO_FAULT
                                       : search.phase == Phase::kNotTheModel
                                           ? MIDGE_BISECT_NOT_THE_MODEL
                                           : MIDGE_BISECT_SEARCHING;
  return {outcome, kNoNode, kNoNode, search.trials};
}

void midge_bisect_forget(midge_bisection* bisection) {
  State& state = StateOf(bisection);
  state.crc = ~CrcOf(state.search);
}
