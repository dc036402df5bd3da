// Checked mode's monitor. It lies in the arena, below every buffer, because most stray writes go
// up.
#pragma once

#include <stdint.h>

#include "diagnose/checked/guards.h"
#include "midge/damage.h"
#include "runtime/invoke.h"

namespace midge {

// What the checker knows of one record that has memory.
struct Watch {
  static constexpr uint32_t kGuarded = 1;
  static constexpr uint32_t kSummed = 2;
  static constexpr uint32_t kUsed = 4;      // By the running step.
  static constexpr uint32_t kWritable = 8;  // By whatever runs now.
  static constexpr uint32_t kWritten =
      16;                                // By the running node, and not yet told to the listener.
  static constexpr uint32_t kHeld = 32;  // The run is paused, so nothing may write it.

  [[nodiscard]] MIDGE_INLINE bool has(uint32_t flag) const { return (flags & flag) != 0; }
  [[nodiscard]] MIDGE_INLINE bool writable() const {
    return (flags & (kWritable | kHeld)) == kWritable;
  }

  uint32_t flags;
  uint32_t sum;   // Out of date while it is writable.
  uint32_t note;  // The listener's.
  // Of the record.
  uint32_t offset;
  uint32_t first;
  uint32_t last;
};

// An input at the start of an invoke, or a tensor whose node has just ended.
struct FinishedTensor {
  const Mapped& record;
  midge_step step;  // All -1 for an input.
  const uint8_t* data;
  uint32_t& note;  // A word for the listener to keep for this tensor.
};

// `begin` and `end`, of an invoke, may be null.
struct Listener {
  void (*begin)(void* context);
  void (*tensor)(void* context, const FinishedTensor& tensor);
  void (*end)(void* context, const midge_status& status);
};

// A layer above the runtime, through which the application can reach the state between invokes.
struct Layer {
  // What the application has done to the layer's own view of an input or output.
  midge_damage_kind (*inspect)(const midge_interpreter& interpreter, uint32_t port);
  midge_status (*reset)(midge_interpreter& interpreter);
};

struct Tracing {
  midge_print_line print;
  void* context;
  uint32_t model_crc;
  int32_t lines;
};

class Checker {
 public:
  // The same on every core, so that the host knows a device's arena.
  static constexpr uint32_t BytesFor(uint32_t records, uint32_t ports) {
    return (kOwnBytes + records * uint32_t{sizeof(Watch)} + ports * 4 + 15) & ~15U;
  }

  // For an interpreter that has a map, with room for the checker before its state. Other models
  // write over activations that are `shared`, so an input's guards then prove nothing.
  static midge_status Start(midge_interpreter& interpreter, bool shared,
                            const Layer* layer = nullptr);
  // Calls `set_up` on a new interpreter, starts a checker, and only then makes it the one that the
  // caller has entered, so that no other task meets it unchecked.
  template <typename Function>
  static midge_status SetUpAndLeave(midge_interpreter& interpreter, bool shared, Function set_up) {
    midge_interpreter made;
    Clear(made);
    made.entry_ = 0;
    midge_status status = set_up(made);
    if (status.code == MIDGE_OK) status = Start(made, shared);
    MoveAndLeave(made, interpreter);
    return status;
  }
  // Null unless one was started.
  static Checker* Of(const midge_interpreter& interpreter);

  // Calls `change` with the checker, unless there is none or the interpreter is busy.
  template <typename Function>
  static midge_status Change(midge_interpreter& interpreter, Function change) {
    if (!TryEnter(interpreter.entry_)) return StatusOf(InvokeReason::kBusy);
    midge_status status = kOk;
    if (Checker* checker = Of(interpreter)) {
      change(*checker);
    } else {
      status = StatusOf(InvokeReason::kNotChecked);
    }
    Leave(interpreter.entry_);
    return status;
  }

  struct Listening {
    const Listener* listener;
    void* context;
    uint8_t fill;  // Unless it is 0, each activation is filled with it as its life begins.
  };
  // Returns the one before.
  Listening Listen(Listening listening);
  void ClearNotes();

  [[nodiscard]] const Layer* layer() const { return layer_; }
  [[nodiscard]] midge_buffer Describe(const Mapped& record) const;

  [[nodiscard]] const midge_damage& damage() const { return damage_; }
  // For a finding that leaves the memory sound, so that invokes may go on.
  void Note(const midge_damage& finding) {
    if (!stopped_) damage_ = finding;
  }
  void set_weight_checks(midge_weight_checks when) { weight_checks_ = when; }
  Tracing& tracing() { return tracing_; }

 private:
  static constexpr uint32_t kOwnBytes = 304;

  static void MoveAndLeave(const midge_interpreter& from, midge_interpreter& to);
  static void Notify(midge_monitor* monitor, midge_event* event);
  static Checker* Containing(midge_monitor* monitor) { return reinterpret_cast<Checker*>(monitor); }

  // ---- The moments (checker.cc). ----

  void Seal();
  void AddWatch(uint32_t offset, const Mapped& record);
  void MoveWindow(uint32_t index);
  void Handle(const midge_event& event);
  void BeginRun();
  void BeginStep(const midge_step& seen);
  MIDGE_INLINE void Admit(const Step& step, const Mapped& record, Watch& watch) const;
  // Comes before a buffer stops being writable.
  void RenewSum(const Mapped& record, Watch& watch) const;
  void JudgeStep();
  void EndRun(bool completed);
  void GuardState();
  void Rest();
  void TellWritten();
  void SetPoison(bool poisons) const;

  // ---- Finding and blaming (checker_verdict.cc). ----

  enum class Suspect : uint8_t { kStep, kInvoke, kApplication };

  // False if anything has changed that was not writable.
  bool Verify(Suspect suspect, bool weights_too);
  bool VerifyPorts();
  bool VerifyWeights(Suspect suspect);
  bool Blame(Suspect suspect, midge_damage_kind kind, const midge_buffer& buffer);
  bool BlameBuffers(Suspect suspect);
  void MeasureBreach(const Mapped& record, bool past);
  [[nodiscard]] MIDGE_INLINE bool Changed(const Mapped& record, const Watch& watch) const;
  [[nodiscard]] midge_step NextReader(const Mapped& record) const;
  [[nodiscard]] uint32_t MapSum() const;
  [[nodiscard]] uint32_t WeightsSum() const;
  [[nodiscard]] uint32_t ShapeSum(uint32_t port) const;

  // Calls `visit(record, watch)` for each record that has memory.
  template <typename Visit>
  MIDGE_INLINE void ForEachBuffer(Visit visit) const {
    const uint8_t* plan = plan_;
    for (Watch *watch = watches(), *end = watch + watch_count_; watch != end; ++watch) {
      visit(*reinterpret_cast<const Mapped*>(plan + watch->offset), *watch);
    }
  }

  // The same for at least all that are live or have a flag.
  template <typename Visit>
  MIDGE_INLINE void ForEachInWindow(Visit visit) const {
    Watch* const early_end = watches() + early_count_;
    Watch* const start = watches() + window_start_;
    Watch* const end = watches() + window_end_;
    for (Watch* watch = early_count_ != 0 ? watches() : start; watch != end;) {
      visit(*reinterpret_cast<const Mapped*>(plan_ + watch->offset), *watch);
      if (++watch == early_end) watch = start;
    }
  }

  [[nodiscard]] MIDGE_INLINE Guarded MemoryOf(const Mapped& record) const {
    return {interpreter_->spaces_[SpaceOf(record.place)] + OffsetOf(record.place), record.bytes};
  }
  [[nodiscard]] MIDGE_INLINE Watch* watches() const {
    return reinterpret_cast<Watch*>(reinterpret_cast<uintptr_t>(this) + kOwnBytes);
  }
  [[nodiscard]] uint32_t* shape_sums() const {
    return reinterpret_cast<uint32_t*>(watches() + map_.count);
  }

  midge_monitor monitor_;
  midge_interpreter* interpreter_;
  const Layer* layer_;
  Listening listening_;
  Tracing tracing_;
  midge_damage damage_;
  midge_weight_checks weight_checks_;
  // Copies, which hold when the plan is damaged.
  uint8_t* plan_;
  BufferMap map_;
  uint32_t plan_bytes_;
  uint32_t state_bytes_;
  uint32_t activation_bytes_;
  uint32_t port_count_;
  // The watches are in the order of their first steps. The window holds the early ones, which are
  // there from the start, and a range of the others.
  uint32_t watch_count_;
  uint32_t early_count_;
  uint32_t window_start_;
  uint32_t window_end_;

  uint32_t plan_sum_;
  uint32_t map_sum_;
  uint32_t weights_sum_;
  midge_step step_;  // The latest.
  bool shared_;
  bool in_step_;
  bool step_calls_;
  bool plan_is_damaged_;
  bool stopped_;  // Memory is damaged, so nothing more may run.
};

midge_damage DamageOf(const midge_interpreter& interpreter);
midge_status StatusOfDamage(const midge_damage& damage);
// With every index at -1.
midge_damage NoDamage();

midge_status CheckWeights(midge_interpreter& interpreter, midge_weight_checks when);

MIDGE_INLINE bool IsOwner(const Step& step, const Mapped& record) {
  return step.node == record.node && step.subgraph == record.subgraph;
}

// Whether one of the step's operands lies in the buffer.
MIDGE_INLINE bool Uses(const Step& step, const Mapped& record) {
  if (record.kind == Mapped::kPersistent) return IsOwner(step, record);
  for (const Ref *at = step.operands(), *end = at + step.operand_count; at != end; ++at) {
    if (static_cast<uint32_t>(*at) - static_cast<uint32_t>(record.place) <= record.bytes)
      return true;
  }
  return false;
}

}  // namespace midge
