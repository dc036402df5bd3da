// Follows an invoke, and keeps track of which buffers are live and which may be written.
#include "diagnose/checked/checker.h"

#include "diagnose/checked/checksum.h"
#include "diagnose/checked/poison.h"
#include "kernels/portable/copy.h"
#include "runtime/monitored_run.h"

namespace midge {
namespace {

constexpr midge_step kNoStep = {-1, -1, -1};

// A buffer of the caller's has no room for guards.
MIDGE_INLINE bool HasGuards(const Mapped& record) {
  return record.lasts() || SpaceOf(record.place) == kActivationSpace;
}

bool IsInputBuffer(const Mapped& record) { return record.has(Mapped::kInput) && !record.lasts(); }

}  // namespace

midge_status Checker::Start(midge_interpreter& interpreter, bool shared, const Layer* layer) {
  static_assert(sizeof(Checker) <= kOwnBytes);
  const BufferMap& map = *MapOf(interpreter);
  auto* self = reinterpret_cast<Checker*>(interpreter.spaces_[kStateSpace] - map.checker_bytes);
  portable::FillBytes(self, 0, map.checker_bytes);
  self->damage_ = NoDamage();
  self->monitor_.notify = Notify;
  self->interpreter_ = &interpreter;
  self->layer_ = layer;
  self->map_ = map;
  self->shared_ = shared;
  self->Seal();
  return AttachMonitor(interpreter, self->monitor_);
}

void Checker::MoveAndLeave(const midge_interpreter& from, midge_interpreter& to) {
  portable::CopyBytes(&to, &from, offsetof(midge_interpreter, entry_));
  if (Checker* checker = Of(to)) checker->interpreter_ = &to;
  Leave(to.entry_);
}

Checker* Checker::Of(const midge_interpreter& interpreter) {
  for (midge_monitor* at = interpreter.monitors_; at != nullptr; at = at->next_) {
    if (at->notify == Notify) return Containing(at);
  }
  return nullptr;
}

void Checker::ClearNotes() {
  for (uint32_t i = 0; i < watch_count_; ++i) watches()[i].note = 0;
}

Checker::Listening Checker::Listen(Listening listening) {
  const Listening before = listening_;
  listening_ = listening;
  return before;
}

void Checker::Seal() {
  const PlanHeader& plan = PlanOf(*interpreter_);
  plan_ = interpreter_->spaces_[kPlanSpace];
  plan_bytes_ = plan.plan_bytes;
  state_bytes_ = plan.state_bytes;
  activation_bytes_ = plan.activation_bytes;
  port_count_ = uint32_t{plan.input_count} + plan.output_count;
  plan_sum_ = Checksum(plan_, plan_bytes_);
  map_sum_ = MapSum();
  weights_sum_ = WeightsSum();
  uint32_t offset = map_.first;
  for (const Mapped& record : MappedList<const Mapped>(plan_, offset)) {
    if (record.kind < Mapped::kAlias) AddWatch(offset, record);
    offset = record.next;
  }
  ForEachBuffer([&](const Mapped& record, Watch& /*watch*/) {
    if (IsInputBuffer(record) && HasGuards(record) && !shared_) PaintGuards(MemoryOf(record));
  });
  GuardState();
  Rest();
}

// The records come nearly in order.
void Checker::AddWatch(uint32_t offset, const Mapped& record) {
  Watch* place = watches() + watch_count_++;
  for (; place != watches() && place[-1].first > record.first; --place) *place = place[-1];
  *place = {0, 0, 0, offset, record.first, record.last};
  if (record.first == 0) ++early_count_;
}

void Checker::MoveWindow(uint32_t index) {
  const Watch* all = watches();
  uint32_t start = static_cast<int32_t>(index) <= step_.index ? early_count_ : window_start_;
  uint32_t end = window_end_;
  while (end != watch_count_ && all[end].first <= index) ++end;
  while (start != end && all[start].flags == 0 && all[start].last < index) ++start;
  window_start_ = start;
  window_end_ = end;
}

// A reset has zeroed the guards with the state.
void Checker::GuardState() {
  ForEachBuffer([&](const Mapped& record, Watch& watch) {
    const Guarded memory = MemoryOf(record);
    if (record.kind == Mapped::kState) PaintGuards(memory);
    if (record.lasts()) watch.sum = Checksum(memory.data, memory.bytes);
  });
}

void Checker::RenewSum(const Mapped& record, Watch& watch) const {
  if (watch.writable()) watch.sum = Checksum(MemoryOf(record).data, record.bytes);
}

// Readies the watches for the time between invokes.
void Checker::Rest() {
  ForEachBuffer([&](const Mapped& record, Watch& watch) {
    if (record.lasts()) {
      RenewSum(record, watch);
      const bool exposed = layer_ != nullptr || record.has(Mapped::kInput | Mapped::kOutput);
      watch.flags = Watch::kGuarded | Watch::kSummed | (exposed ? Watch::kWritable : 0U);
    } else {
      watch.flags = IsInputBuffer(record) && HasGuards(record) && !shared_ ? Watch::kGuarded : 0U;
    }
  });
  for (uint32_t port = 0; port < port_count_; ++port) shape_sums()[port] = ShapeSum(port);
  window_start_ = window_end_ = early_count_;
  step_ = kNoStep;
  in_step_ = false;
}

void Checker::Notify(midge_monitor* monitor, midge_event* event) {
  Checker& self = *Containing(monitor);
  const Listener* listener = self.listening_.listener;
  if (event->moment == MIDGE_RUN_BEGINS && listener != nullptr && listener->begin != nullptr) {
    listener->begin(self.listening_.context);
  }
  if (!self.stopped_) self.Handle(*event);
  // A reset mends nothing, but has not failed either.
  if (self.stopped_ && event->moment != MIDGE_WAS_RESET)
    event->status = StatusOfDamage(self.damage_);
  if (event->moment == MIDGE_RUN_ENDS && listener != nullptr && listener->end != nullptr) {
    listener->end(self.listening_.context, event->status);
  }
  // No later call may follow a damaged plan, so they all fail as after a failed set-up.
  if (event->moment == MIDGE_RUN_ENDS && self.plan_is_damaged_) {
    self.interpreter_->failure_ = event->status;
    self.interpreter_->spaces_[kActivationSpace] = nullptr;
  }
}

void Checker::Handle(const midge_event& event) {
  switch (event.moment) {
    case MIDGE_RUN_BEGINS:
      BeginRun();
      break;
    case MIDGE_STEP_BEGINS:
      BeginStep(event.step);
      SetPoison(true);
      break;
    case MIDGE_STEP_ENDS:
      JudgeStep();
      in_step_ = false;
      break;
    case MIDGE_RUN_PAUSES:
      if (in_step_) JudgeStep();
      if (stopped_) break;
      ForEachBuffer([&](const Mapped& record, Watch& watch) {
        RenewSum(record, watch);
        watch.flags |= Watch::kHeld;
      });
      break;
    case MIDGE_RUN_RESUMES:
      if (!Verify(Suspect::kApplication, false)) break;
      ForEachBuffer([](const Mapped& /*record*/, Watch& watch) { watch.flags &= ~Watch::kHeld; });
      if (in_step_) SetPoison(true);
      break;
    case MIDGE_RUN_ENDS:
      EndRun(event.status.code == MIDGE_OK);
      break;
    case MIDGE_WAS_RESET:
      if (MapSum() == map_sum_) GuardState();
      break;
    case MIDGE_ATTACHED:
      break;
  }
}

void Checker::BeginRun() {
  const Listener* listener = listening_.listener;
  if (!VerifyPorts() || !Verify(Suspect::kApplication, weight_checks_ != MIDGE_WEIGHTS_NEVER))
    return;
  ForEachBuffer([&](const Mapped& record, Watch& watch) {
    RenewSum(record, watch);
    watch.flags &= ~Watch::kWritable;
    if (!record.has(Mapped::kInput)) return;
    const Guarded memory = MemoryOf(record);
    if (HasGuards(record) && !watch.has(Watch::kGuarded)) PaintGuards(memory);
    watch.flags = Watch::kSummed | (HasGuards(record) ? Watch::kGuarded : 0U);
    watch.sum = Checksum(memory.data, memory.bytes);
    if (listener != nullptr) {
      listener->tensor(listening_.context, {record, kNoStep, memory.data, watch.note});
    }
  });
}

// Readies a live buffer for the step.
MIDGE_INLINE void Checker::Admit(const Step& step, const Mapped& record, Watch& watch) const {
  const bool used = Uses(step, record);
  const bool writable =
      record.lasts() ? used || step_calls_ : used && (IsOwner(step, record) || step_calls_);
  if (!watch.has(Watch::kSummed)) {
    const Guarded memory = MemoryOf(record);
    if (HasGuards(record)) PaintGuards(memory);
    if (listening_.fill != 0 && !record.has(Mapped::kInput)) {
      portable::FillBytes(memory.data, listening_.fill * 0x01010101U, memory.bytes);
    }
  }
  if (!writable && (watch.flags & (Watch::kSummed | Watch::kWritable)) != Watch::kSummed) {
    watch.sum = Checksum(MemoryOf(record).data, record.bytes);
  }
  const bool produced = listening_.listener != nullptr && used && record.tensor >= 0 &&
                        step.node != Step::kNoNode && (record.lasts() || IsOwner(step, record));
  watch.flags = (watch.flags & Watch::kWritten) | Watch::kSummed |
                (HasGuards(record) ? Watch::kGuarded : 0U) | (used ? Watch::kUsed : 0U) |
                (writable ? Watch::kWritable : 0U) | (produced ? Watch::kWritten : 0U);
}

void Checker::BeginStep(const midge_step& seen) {
  // Before new guards are painted, which may lie over a tensor that nothing reads.
  if (seen.node != step_.node || seen.subgraph != step_.subgraph) TellWritten();
  const auto index = static_cast<uint32_t>(seen.index);
  MoveWindow(index);
  step_ = seen;
  in_step_ = true;
  const Step& step = StepAt(*interpreter_, interpreter_->running_step_);
  step_calls_ = false;
  for (const Mapped& record :
       MappedList<const Mapped>(plan_, map_.caller_count != 0 ? map_.first : 0)) {
    if (record.kind == Mapped::kCaller && IsOwner(step, record)) step_calls_ = true;
  }

  ForEachInWindow([&](const Mapped& record, Watch& watch) MIDGE_INLINE_LAMBDA {
    if (index >= watch.first && index <= watch.last) {
      Admit(step, record, watch);
    } else if (watch.flags != 0) {
      // An input keeps its place, so that its guards are whole when the application writes it.
      watch.flags &= Watch::kWritten | (record.has(Mapped::kInput) ? Watch::kGuarded : 0U);
    }
  });
}

void Checker::JudgeStep() {
  SetPoison(false);
  Verify(Suspect::kStep, weight_checks_ == MIDGE_WEIGHTS_EACH_STEP);
}

void Checker::EndRun(bool completed) {
  // After a cancel, the application has had a turn since the last look.
  if (!completed && !Verify(Suspect::kApplication, false)) return;
  if (weight_checks_ != MIDGE_WEIGHTS_NEVER && !VerifyWeights(Suspect::kInvoke)) return;
  if (completed) TellWritten();
  Rest();
}

void Checker::TellWritten() {
  if (listening_.listener == nullptr) return;
  ForEachInWindow([&](const Mapped& record, Watch& watch) {
    if (!watch.has(Watch::kWritten)) return;
    watch.flags &= ~Watch::kWritten;
    listening_.listener->tensor(listening_.context,
                                {record, step_, MemoryOf(record).data, watch.note});
  });
}

// Poison lasts only while a step runs, so that the arena needs no tearing down.
void Checker::SetPoison(bool poisons) const {
  const PoisonFunction mark = Poisoner(poisons);
  if (mark == nullptr || step_calls_) return;
  mark(interpreter_->spaces_[kStateSpace], state_bytes_);
  mark(interpreter_->spaces_[kActivationSpace], activation_bytes_);
  // The step may have damaged the map.
  if (!poisons && MapSum() != map_sum_) return;
  ForEachBuffer([&](const Mapped& record, const Watch& watch) {
    const Guarded memory = MemoryOf(record);
    if (record.kind == Mapped::kPersistent) {
      mark(memory.data - kGuardBytes, kGuardBytes + memory.bytes + memory.GuardBytes(true));
    }
    if (watch.has(Watch::kUsed) && HasGuards(record)) Poisoner(false)(memory.data, memory.bytes);
  });
}

midge_status CheckWeights(midge_interpreter& interpreter, midge_weight_checks when) {
  return Checker::Change(interpreter, [=](Checker& checker) { checker.set_weight_checks(when); });
}

}  // namespace midge
