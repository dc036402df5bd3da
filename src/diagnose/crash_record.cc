// Keeps the record up to date while models run, so that it is there even if no handler runs.
#include "diagnose/crash_record.h"

#include "kernels/call.h"
#include "runtime/crc32.h"

namespace midge::crash {
namespace {

constexpr Core kCore = MIDGE_RISCV           ? Core::kRiscV
                       : MIDGE_CORTEX_M == 6 ? Core::kArmV6
                       : MIDGE_CORTEX_M == 7 ? Core::kArmV7
                       : MIDGE_CORTEX_M == 0 ? Core::kOther
                       : MIDGE_HAS_THUMB1    ? Core::kArmV8Base
                                             : Core::kArmV8Main;

// Fields that share a word are stored at once, which takes less code and time.
MIDGE_INLINE volatile uint32_t* WordsOf(volatile void* fields) {
  return static_cast<volatile uint32_t*>(fields);
}

// An interrupt that adds an event just now may overwrite this one, which is all the harm it does.
MIDGE_INLINE void AddEvent(volatile Record& record, uint32_t what, uint32_t where) {
  const uint32_t count = record.event_count;
  record.event_count = count + 1;
  volatile uint32_t* event = WordsOf(&InRegister(&record.events[count % kEventCount]));
  event[0] = what;
  event[1] = where;
}

MIDGE_INLINE void Identify(volatile ModelState& model, const midge_layout& layout) {
  // A span is two pointer-sized words, and source_crc begins the next one.
  static_assert(offsetof(midge_layout, source_crc) == 2 * kPartCount * sizeof(uintptr_t));
  for (uint32_t i = 0; i <= 2 * kPartCount; ++i) {
    WordsOf(model.parts)[i] = *reinterpret_cast<const volatile uint32_t*>(
        reinterpret_cast<const uintptr_t*>(&layout) + i);
  }
  // The largest size stands for one that is not known.
  if (layout.model.bytes >= kMaxOffset) return;
  const auto* file = static_cast<const uint32_t*>(layout.model.start);
  model.hash = Fingerprint(file, file + layout.model.bytes / 4);
}

MIDGE_INLINE void NoteRun(volatile Record& record, uint32_t number, volatile ModelState& model,
                          midge_event& event, uint32_t where) {
  constexpr uint32_t kInsideRun = 1 << MIDGE_RUN_BEGINS | 1 << MIDGE_RUN_RESUMES;
  const midge_moment moment = event.moment;
  model.stack = core::AddressOf(&event);
  model.context = core::Context();
  record.running[number] = kInsideRun >> moment & 1;
  AddEvent(record, moment | number << 8 | uint32_t{event.status.code} << 16, where);
  if (moment == MIDGE_ATTACHED) Identify(model, *event.layout);
}

// A step has a thousandth of its time to spare, so only its place is stored.
void Notify(midge_monitor* self, midge_event* event) {
  if (event->moment == MIDGE_STEP_ENDS) return;
  volatile Record& record = TheRecord();
  const auto number = static_cast<uint32_t>(self - midge_crash.monitors_);
  if (record.magic != kLiveMagic || number == kModelCount) {
    if (event->moment == MIDGE_ATTACHED) event->status.code = MIDGE_MISUSE;
    return;
  }
  const uint32_t where =
      static_cast<uint16_t>(event->step.subgraph) | static_cast<uint32_t>(event->step.node) << 16;
  volatile ModelState& model = InRegister(&record.models[number]);
  *WordsOf(&model.subgraph) = where;
  model.step = static_cast<uint32_t>(event->step.index);
  if (event->moment != MIDGE_STEP_BEGINS) NoteRun(record, number, model, *event, where);
}

MIDGE_NOINLINE char* PutWord(char* at, uint32_t word) {
  *at++ = ' ';
  for (const char* end = at + 8; at != end; word <<= 4) {
    const uint32_t digit = word >> 28;
    *at++ = static_cast<char>(digit + (digit < 10 ? '0' : 'a' - 10));
  }
  return at;
}

}  // namespace

void Seal(volatile Record& record) {
  static_assert((kSealedMagic ^ kLiveMagic) << 8 == 0);
  reinterpret_cast<volatile uint8_t*>(&record.magic)[3] = kSealedMagic >> 24;
  record.crc = Crc32(const_cast<Record*>(&record), offsetof(Record, crc));
}

}  // namespace midge::crash

using namespace midge;
using namespace midge::crash;

bool midge_crash_recover() {
  volatile Record& record = TheRecord();
  const uint32_t from_live = record.magic - kLiveMagic;
  if (from_live != 0) return from_live == kSealedMagic - kLiveMagic;
  // A handler that could not finish leaves the record live too.
  if ((*WordsOf(record.running) | static_cast<uint32_t>(record.saved)) == 0) return false;
  Seal(record);
  return true;
}

void midge_crash_begin(const uint32_t* firmware_start, const uint32_t* firmware_end) {
  volatile Record& record = TheRecord();
  for (size_t i = sizeof record / 4; i-- != 0;) WordsOf(&record)[i] = 0;
  *WordsOf(&record.version) = kVersion | sizeof(Record) << 16;
  *WordsOf(&record.core) = static_cast<uint32_t>(kCore) | static_cast<uint32_t>(kNativeIsa) << 8;
  record.firmware_start = core::AddressOf(firmware_start);
  record.firmware_end = core::AddressOf(firmware_end);
  record.firmware_hash = Fingerprint(firmware_start, firmware_end);
  record.begin_address = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(midge_crash_begin));
  uint32_t on_stack[1];
  record.boot_stack = core::AddressOf(on_stack);
  record.magic = kLiveMagic;
}

midge_monitor* midge_crash_monitor(unsigned model) {
  midge_monitor* monitor = &midge_crash.monitors_[model < kModelCount ? model : kModelCount];
  monitor->notify = Notify;
  return monitor;
}

void midge_crash_note(uint16_t value) {
  volatile Record& record = TheRecord();
  if (record.magic == kLiveMagic) AddEvent(record, kNote, uint32_t{value} << 16);
}

void midge_crash_print(midge_line_sink sink, void* context) {
  static_assert(sizeof(Record) % (4 * kWordsInLine) == 0);
  uint32_t line[(4 + 9 * (1 + kWordsInLine) + 2 + 3) / 4];
  line[0] = kSealedMagic;
  const uint32_t* words = &InRegister(midge_crash.record);
  for (uint32_t offset = 0; offset < sizeof(Record); offset += 4 * kWordsInLine) {
    char* at = PutWord(reinterpret_cast<char*>(line + 1), offset);
    for (uint32_t i = 0; i < kWordsInLine; ++i) at = PutWord(at, *words++);
    at[0] = '\n';
    at[1] = '\0';
    sink(context, reinterpret_cast<const char*>(line));
  }
}
