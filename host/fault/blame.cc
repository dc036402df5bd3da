#include "fault/blame.h"

#include <algorithm>

namespace midge::host::fault {
namespace {

using namespace crash;

// No kernel goes this far below invoke's frame, though a task's own stack may lie there.
constexpr uint32_t kDeepestKernel = 16384;

bool IsInterruptOf(const Record& record, const ProcessorFault& fault, const ModelState& model) {
  if (!fault.context) return false;
  // A trap handler runs with interrupts off, where the invoke had them on.
  constexpr uint32_t kMie = 8;
  if (record.core == Core::kRiscV) return (model.context & kMie) > *fault.context;
  if (*fault.context == ProcessorFault::kSomeInterrupt) return model.context == 0;
  return *fault.context != model.context;
}

bool IsOnStackOf(const ProcessorFault& fault, const ModelState& model, const Firmware* code) {
  if (!fault.sp || fault.cause == Cause::kBrokenStack) return true;
  if (*fault.sp > model.stack) return false;
  if (fault.cause == Cause::kStackOverflow) return true;
  const std::optional<Extent> own = code != nullptr ? code->VariableAt(model.stack) : std::nullopt;
  if (own && !own->Holds(*fault.sp)) {
    // Below its own array, it has either overflowed unseen or is in another task's array.
    constexpr uint32_t kSmallestStack = 256;
    const std::optional<Extent> other = code->VariableAt(*fault.sp);
    if (other && other->bytes() >= kSmallestStack) return false;
  }
  return !fault.on_task_stack || model.stack - *fault.sp < kDeepestKernel;
}

}  // namespace

std::vector<Event> LastEvents(const Record& record) {
  std::vector<Event> events;
  for (uint32_t age = std::min(record.event_count, kEventCount); age != 0; --age) {
    events.push_back(record.events[(record.event_count - age) % kEventCount]);
  }
  return events;
}

Blame FindBlame(const Record& record, const ProcessorFault& fault, const Firmware* code) {
  // The most recently active first.
  std::vector<size_t> order = {0, 1, 2, 3};
  static_assert(kModelCount == 4);
  for (const Event& event : LastEvents(record)) {
    const auto at = std::find(order.begin(), order.end(), event.model);
    if (event.moment != kNote && at != order.end()) std::rotate(order.begin(), at, at + 1);
  }

  std::optional<size_t> attached, running, own;
  for (const size_t number : order) {
    const ModelState& model = record.models[number];
    if (!attached && model.parts[kPlan].bytes != 0) attached = number;
    if (record.running[number] == 0) continue;
    if (!running) running = number;
    if (IsInterruptOf(record, fault, model) || !IsOnStackOf(fault, model, code)) continue;
    // Of two stacks above the stack pointer, it is on the nearer.
    if (!own || (fault.sp && model.stack < record.models[*own].stack)) own = number;
  }
  if (own) {
    return {record.models[*own].node != UINT16_MAX ? Culprit::kNode : Culprit::kRuntime, own};
  }
  const bool in_interrupt = record.core == Core::kRiscV
                                ? running && IsInterruptOf(record, fault, record.models[*running])
                                : fault.context.value_or(0) != 0;
  if (in_interrupt) return {Culprit::kInterrupt, running ? running : attached};
  return running ? Blame{Culprit::kOtherTask, running} : Blame{Culprit::kApplication, attached};
}

}  // namespace midge::host::fault
