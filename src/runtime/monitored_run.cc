#include "runtime/monitored_run.h"

#include "kernels/portable/copy.h"
#include "runtime/budget.h"

namespace midge {
namespace {

// Apart from the rest of a run, so that an invoke with no budget keeps it in registers.
struct Place {
  uint32_t link;  // The plan's word that leads to the step which runs next.
  uint32_t unit;  // Where that step goes on.
  int32_t index;
  uint32_t loop_turns;
};

// What a midge_run holds.
struct Progress : Place {
  volatile uint32_t entry;
  uint32_t owner;  // Zero until the run has begun.
};
static_assert(sizeof(Progress) == sizeof(midge_run));
static_assert(offsetof(PlanHeader, first_step) == 0, "a run of all zeros is at the first step");

Progress& ProgressOf(midge_run& run) { return *reinterpret_cast<Progress*>(&run); }

uint32_t IdentityOf(const midge_interpreter& interpreter) {
  return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(&interpreter)) | 1;
}

// Not so if the interpreter was made anew during the pause, or a copy of the run has ended.
bool IsPausedIn(const Progress& at, const midge_interpreter& interpreter) {
  return at.owner == IdentityOf(interpreter) && Acquire(interpreter.entry_) == kEntered;
}

MIDGE_NOINLINE void Begin(midge_event& event) {
  portable::FillBytes(&event, 0, sizeof event);
  event.step.index = event.step.subgraph = event.step.node = -1;
  event.status.subgraph = event.status.node = event.status.tensor = -1;
}

MIDGE_INLINE void TellNow(midge_monitor* monitors, midge_event& event, midge_moment moment) {
  event.moment = moment;
  for (midge_monitor* monitor = monitors; monitor != nullptr; monitor = monitor->next_) {
    monitor->notify(monitor, &event);
  }
}

MIDGE_NOINLINE void Tell(midge_monitor* monitors, midge_event& event, midge_moment moment) {
  TellNow(monitors, event, moment);
}

// A status that is no failure, or whose code says it all.
midge_status PlainStatus(midge_code code, const midge_step& step) {
  return {static_cast<uint8_t>(code), 0, 0, step.subgraph, step.node, -1, 0, 0};
}

// Runs steps until the list ends, one fails, a monitor objects, or the budget is spent. The event
// has the outcome.
template <bool kSliced>
MIDGE_INLINE void RunSteps(midge_interpreter& interpreter, midge_monitor* monitors,
                           const midge_observer* observer, Place& at, Budget budget,
                           midge_event& event) {
  Call call;
  call.loop_turns = at.loop_turns;
  call.needed = call.found = 0;
  Outcome outcome = Outcome::kDone;
  while (outcome != Outcome::kStop && event.status.code == MIDGE_OK) {
    const uint32_t offset = NextStep(interpreter, at.link);
    if (offset == 0) break;
    const Step& step = StepAt(interpreter, offset);
    call.begin = at.unit;
    call.end = kSliced ? at.unit + budget.Spend(step, step.units - at.unit) : step.units;
    if (kSliced && call.end == call.begin && step.units != 0) {
      event.status = PlainStatus(MIDGE_PAUSED, event.step);
      break;
    }

    interpreter.running_step_ = offset;
    event.step = SeenStep(step, at.index);
    event.skip = false;
    if (call.begin == 0) TellNow(monitors, event, MIDGE_STEP_BEGINS);
    const bool runs = !event.skip && event.status.code == MIDGE_OK &&
                      (observer == nullptr || observer->before == nullptr ||
                       observer->before(observer->context, &event.step));
    outcome = runs ? RunStep(interpreter, step, call) : Outcome::kDone;
    if (kSliced && runs && outcome == Outcome::kDone && call.end != step.units) {
      at.unit = call.end;
      event.status = PlainStatus(MIDGE_PAUSED, event.step);
      break;
    }
    if (runs && observer != nullptr && observer->after != nullptr) {
      observer->after(observer->context, &event.step);
    }
    if (outcome > Outcome::kStop) event.status = FaultOf(step, outcome, call);
    TellNow(monitors, event, MIDGE_STEP_ENDS);

    const bool jumps = outcome == Outcome::kJump;
    at.link = jumps ? static_cast<uint32_t>(call.found) : offset;
    at.index = jumps ? call.needed : at.index + 1;
    at.unit = 0;
  }
  at.loop_turns = call.loop_turns;
}

void End(midge_interpreter& interpreter, midge_event& event, midge_moment moment) {
  Tell(interpreter.monitors_, event, moment);
  interpreter.running_step_ = 0;
  Leave(interpreter.entry_);
}

void Forget(Progress& at) {
  at.owner = at.link = at.unit = at.loop_turns = 0;
  at.index = 0;
}

// Takes the place of the plain loop once a monitor is attached.
midge_status RunMonitored(midge_interpreter* interpreter, uint32_t link,
                          const midge_observer* observer) {
  const bool resets = link == offsetof(PlanHeader, first_reset_step);
  midge_monitor* monitors = resets ? nullptr : interpreter->monitors_;
  midge_event event;
  Begin(event);
  Place at = {link, 0, 0, 0};
  Tell(monitors, event, MIDGE_RUN_BEGINS);
  RunSteps<false>(*interpreter, monitors, observer, at, Budget(MIDGE_NO_BUDGET), event);
  End(*interpreter, event, resets ? MIDGE_WAS_RESET : MIDGE_RUN_ENDS);
  return event.status;
}

// Makes the event speak of the step at which a paused run stands.
void PointAtNextStep(midge_interpreter& interpreter, const Progress& at, midge_event& event) {
  const uint32_t offset = NextStep(interpreter, at.link);
  interpreter.running_step_ = offset;
  event.step = SeenStep(StepAt(interpreter, offset), at.index);
}

// Whether a step that has run, whole or in part, may have changed what lasts between invokes.
bool HasTouchedState(const midge_interpreter& interpreter, const Progress& at) {
  // After a loop's turn, any step may have run.
  const int32_t begun = at.loop_turns != 0 ? INT32_MAX : at.index + (at.unit != 0 ? 1 : 0);
  uint32_t offset = PlanOf(interpreter).first_step;
  for (int32_t index = 0; offset != 0 && index < begun; ++index) {
    const Step& step = StepAt(interpreter, offset);
    if (step.pacing.runs_user_code != 0) return true;
    for (uint32_t i = 0; i < step.operand_count; ++i) {
      if (SpaceOf(step.operands()[i]) == kStateSpace) return true;
    }
    offset = step.next;
  }
  return false;
}

midge_status RunSlice(midge_interpreter& interpreter, Progress& at, uint32_t cycles) {
  midge_event event;
  Begin(event);
  if (at.owner == 0) {
    if (!TryEnter(interpreter.entry_)) return StatusOf(InvokeReason::kBusy);
    if (!CanInvoke(interpreter)) return RefuseAndLeave(interpreter);
    at.owner = IdentityOf(interpreter);
    Tell(interpreter.monitors_, event, MIDGE_RUN_BEGINS);
  } else if (IsPausedIn(at, interpreter)) {
    PointAtNextStep(interpreter, at, event);
    TellNow(interpreter.monitors_, event, MIDGE_RUN_RESUMES);
  } else {
    return StatusOf(InvokeReason::kForeignRun);
  }
  RunSteps<true>(interpreter, interpreter.monitors_, nullptr, at, Budget(cycles), event);
  if (event.status.code == MIDGE_PAUSED) TellNow(interpreter.monitors_, event, MIDGE_RUN_PAUSES);
  if (event.status.code == MIDGE_PAUSED) {
    interpreter.running_step_ = 0;
  } else {
    Forget(at);
    End(interpreter, event, MIDGE_RUN_ENDS);
  }
  return event.status;
}

midge_status CancelRun(midge_interpreter& interpreter, Progress& at) {
  midge_event event;
  Begin(event);
  if (at.owner == 0) return PlainStatus(MIDGE_CANCELLED, event.step);
  if (!IsPausedIn(at, interpreter)) return StatusOf(InvokeReason::kForeignRun);
  PointAtNextStep(interpreter, at, event);
  event.status = PlainStatus(MIDGE_CANCELLED, event.step);
  event.status.detail = HasTouchedState(interpreter, at) ? 1 : 0;
  Forget(at);
  End(interpreter, event, MIDGE_RUN_ENDS);
  return event.status;
}

midge_interpreter& InterpreterOf(const void* instance) {
  return *static_cast<midge_interpreter*>(const_cast<void*>(instance));
}

}  // namespace

midge_status AttachMonitor(midge_interpreter& interpreter, midge_monitor& monitor) {
  if (!TryEnter(interpreter.entry_)) return StatusOf(InvokeReason::kBusy);
  if (!IsReady(interpreter)) return RefuseAndLeave(interpreter);
  midge_monitor** last = &interpreter.monitors_;
  while (*last != nullptr && *last != &monitor) last = &(*last)->next_;
  midge_event event;
  Begin(event);
  if (*last == nullptr) {
    const midge_layout layout = LayoutOf(interpreter);
    event.layout = &layout;
    monitor.next_ = nullptr;
    static_assert(MIDGE_ATTACHED == 0);
    monitor.notify(&monitor, &event);
    if (event.status.code == MIDGE_OK) {
      *last = &monitor;
      interpreter.runner_ = RunMonitored;
    }
  }
  Leave(interpreter.entry_);
  return event.status;
}

midge_status InvokeFor(midge_interpreter& interpreter, midge_run& run, uint32_t cycles) {
  Progress& at = ProgressOf(run);
  if (!TryEnter(at.entry)) return StatusOf(InvokeReason::kBusy);
  const midge_status status = RunSlice(interpreter, at, cycles);
  Leave(at.entry);
  return status;
}

midge_status Cancel(midge_interpreter& interpreter, midge_run& run) {
  Progress& at = ProgressOf(run);
  if (!TryEnter(at.entry)) return StatusOf(InvokeReason::kBusy);
  const midge_status status = CancelRun(interpreter, at);
  Leave(at.entry);
  return status;
}

constexpr midge_model_calls kModelCalls = {
    [](void* instance, midge_run* run, uint32_t cycles) {
      return InvokeFor(InterpreterOf(instance), *run, cycles);
    },
    [](void* instance, midge_run* run) { return Cancel(InterpreterOf(instance), *run); },
    [](void* instance) { return Reset(InterpreterOf(instance)); },
    [](const void* instance, size_t index) {
      return PortOf(InterpreterOf(instance), false, index);
    },
    [](const void* instance, size_t index) { return PortOf(InterpreterOf(instance), true, index); },
    [](const void* instance) { return LayoutOf(InterpreterOf(instance)); }};

}  // namespace midge
