#include "diagnose/checked/dump.h"

#include "runtime/invoke.h"
#include "runtime/text.h"

namespace midge {
namespace {

constexpr uint32_t kLargestAlignment = 16;
constexpr uint32_t kLineBytes = kDumpTextBytes + 72;

int32_t Signed(uint32_t value) { return static_cast<int32_t>(value); }

}  // namespace

const Mapped* FindTensor(const midge_interpreter& interpreter, int32_t subgraph, int32_t tensor) {
  const BufferMap* map = MapOf(interpreter);
  const Mapped* found = nullptr;
  if (map == nullptr || tensor < 0) return found;
  for (const Mapped& record :
       MappedList<const Mapped>(interpreter.spaces_[kPlanSpace], map->first)) {
    if (record.tensor == tensor && record.subgraph == subgraph) found = &record;
  }
  return found;
}

void DumpPrinter::PrintArena() const {
  const PlanHeader& plan = PlanOf(interpreter_);
  const BufferMap* map = MapOf(interpreter_);
  char letters[kLineBytes];
  Text text(letters, sizeof letters);
  // A compiled model's plan lies in flash.
  text << "arena high_water=" << Signed(plan.arena_bytes)
       << " plan=" << Signed(interpreter_.model_size_ != 0 ? plan.plan_bytes : 0)
       << " checker=" << Signed(map != nullptr ? map->checker_bytes : 0)
       << " state=" << Signed(plan.state_bytes) << " activations=" << Signed(plan.activation_bytes);
  print_(context_, letters);
}

void DumpPrinter::Print(const DumpLine& line) const {
  char letters[kLineBytes];
  Text text(letters, sizeof letters);
  text << line.text;
  const Mapped* record = FindTensor(interpreter_, line.subgraph, line.tensor);
  const Ref place = record != nullptr ? record->place : line.place;
  const auto space = reinterpret_cast<uintptr_t>(interpreter_.spaces_[SpaceOf(place)]);
  if (space != 0) {
    const uintptr_t address = space + OffsetOf(place);
    uint32_t alignment = kLargestAlignment;
    while (address % alignment != 0) alignment /= 2;
    text << " address=0x";
    if (sizeof address > 4) text << Hex{static_cast<uint32_t>(uint64_t{address} >> 32)};
    text << Hex{static_cast<uint32_t>(address)} << " alignment=" << Signed(alignment);
  }
  if (record != nullptr && record->has(Mapped::kNarrowed)) {
    text << " narrowed_to_bytes=" << Signed(record->bytes);
  }
  print_(context_, letters);
}

midge_status DumpStored(const midge_interpreter& interpreter, const DumpLine* lines, size_t count,
                        midge_print_line print, void* context) {
  if (!IsReady(interpreter)) return StatusOf(InvokeReason::kNotSetUp);
  const DumpPrinter printer(interpreter, print, context);
  for (size_t i = 0; i < count; ++i) printer.Print(lines[i]);
  printer.PrintArena();
  return kOk;
}

}  // namespace midge
