// Gives each step its share of a painted stack, and samples the stack pointer.
#include "diagnose/stack_paint.h"

namespace midge {
namespace {

// A step's subgraph and node share a word, so that an interrupt never sees half of a change.
constexpr uint32_t kNothingRunning = UINT32_MAX;

uint32_t Packed(const midge_step& step) {
  return static_cast<uint32_t>(step.subgraph) << 16 | static_cast<uint16_t>(step.node);
}

void Store(midge_stack_depth& depth, size_t bytes, uint32_t running) {
  depth.bytes = static_cast<uint32_t>(bytes);
  depth.subgraph = static_cast<int16_t>(running >> 16);
  depth.node = static_cast<uint16_t>(running);
}

void Notify(midge_monitor* self, midge_event* event) {
  auto& watch = *reinterpret_cast<midge_stack_watch*>(self);
  const midge_moment moment = event->moment;
  const auto index = static_cast<size_t>(event->step.index);
  const bool measured = index < watch.step_capacity;
  // A pause may fall inside a step, and the application's stack meanwhile is not the step's.
  const bool in_step = watch.paused_step_ != kNothingRunning;
  if (moment == MIDGE_STEP_BEGINS || (moment == MIDGE_RUN_RESUMES && in_step)) {
    if (measured) {
      watch.deepest_ = midge_stack_used(&watch.stack);
      Repaint(watch.stack);
    }
    watch.running_ = Packed(event->step);
    watch.paused_step_ = kNothingRunning;
  } else if (watch.running_ != kNothingRunning) {
    if (measured) {
      const size_t used = midge_stack_used(&watch.stack);
      if (used > watch.steps[index].bytes) Store(watch.steps[index], used, watch.running_);
      RestoreWatermark(watch.stack, watch.deepest_);
    }
    if (moment == MIDGE_RUN_PAUSES) watch.paused_step_ = watch.running_;
    watch.running_ = kNothingRunning;
  } else {
    watch.paused_step_ = kNothingRunning;
  }
}

}  // namespace
}  // namespace midge

midge_monitor* midge_stack_watch_start(midge_stack_watch* watch) {
  if (watch->steps == nullptr) watch->step_capacity = 0;
  if (watch->samples == nullptr) watch->sample_capacity = 0;
  for (size_t i = 0; i < watch->step_capacity; ++i) {
    midge::Store(watch->steps[i], 0, midge::kNothingRunning);
  }
  watch->running_ = watch->paused_step_ = midge::kNothingRunning;
  watch->next_sample_ = 0;
  watch->ring_is_full_ = false;
  watch->monitor_.notify = midge::Notify;
  return &watch->monitor_;
}

void midge_stack_sample_at(midge_stack_watch* watch, const void* stack_pointer) {
  if (watch->frozen_ || watch->monitor_.notify == nullptr || watch->sample_capacity == 0) return;
  const auto pointer = reinterpret_cast<uintptr_t>(stack_pointer);
  const size_t bytes =
      midge::Holds(watch->stack, pointer) ? midge::TopOf(watch->stack) - pointer : 0;
  const size_t at = watch->next_sample_;
  midge::Store(watch->samples[at], bytes, watch->running_);
  const bool wraps = at + 1 == watch->sample_capacity;
  if (wraps) watch->ring_is_full_ = true;
  watch->next_sample_ = wraps ? 0 : at + 1;
}

void midge_stack_sample(midge_stack_watch* watch) {
  uintptr_t pointer = midge::StackFloor();
#if defined(__GNUC__) && defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
  if (!midge::Holds(watch->stack, pointer)) __asm__ volatile("mrs %0, psp" : "=r"(pointer));
#endif
  midge_stack_sample_at(watch, reinterpret_cast<const void*>(pointer));
}
