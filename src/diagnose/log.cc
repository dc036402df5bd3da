// A writer takes a number and then fills that entry, so writers never wait for one another.
#include <string.h>

#include "diagnose/core.h"
#include "diagnose/log_format.h"

namespace midge::log_ring {
namespace {

volatile Header& HeaderOf(const midge_log& log) { return *static_cast<Header*>(log.ring_); }

volatile uint32_t* SlotOf(const midge_log& log, uint32_t sequence) {
  return reinterpret_cast<volatile uint32_t*>(&HeaderOf(log) + 1) +
         (sequence & (log.capacity_ - 1)) * kEntryWords;
}

uint32_t TakeNumber(volatile uint32_t& counter) {
#if MIDGE_CORTEX_M == 6 || (MIDGE_RISCV && !defined(__riscv_atomic))
  const InterruptsMasked masked;
  const uint32_t number = counter;
  counter = number + 1;
  return number;
#else
  return __atomic_fetch_add(&counter, 1, __ATOMIC_RELAXED);
#endif
}

void Fill(const midge_log& log, uint32_t sequence, const uint32_t (&words)[kEntryWords]) {
  volatile uint32_t* slot = SlotOf(log, sequence);
  const InterruptsMasked masked;
  // While this writer was interrupted, others may have gone round the ring and taken its slot.
  if (HeaderOf(log).written - sequence > log.capacity_) return;
  // Backwards, so that the sequence number comes last.
  for (size_t i = kEntryWords; i-- != 0;) slot[i] = words[i];
}

class Line {
 public:
  Line& Put(const char* text, size_t most = SIZE_MAX) {
    for (size_t i = 0; i < most && text[i] != '\0'; ++i) {
      // One entry stays one line.
      text_[size_++] = static_cast<uint8_t>(text[i]) < ' ' ? ' ' : text[i];
    }
    return *this;
  }

  Line& Put(uint32_t number) {
    for (uint32_t rest = number; rest >= 10; rest /= 10) ++size_;
    size_t at = size_++;
    do {
      text_[at--] = static_cast<char>('0' + number % 10);
    } while ((number /= 10) != 0);
    return *this;
  }

  void Send(midge_line_sink sink, void* context) {
    text_[size_] = '\n';
    text_[size_ + 1] = '\0';
    sink(context, text_);
  }

 private:
  char text_[sizeof "#4294967295 @4294967295  -2147483648\n" + MIDGE_LOG_TEXT_BYTES];
  size_t size_ = 0;
};

void Send(const Entry& entry, bool timed, midge_line_sink sink, void* context) {
  Line line;
  line.Put("#").Put(entry.sequence);
  if (timed) line.Put(" @").Put(entry.time);
  const auto value = static_cast<uint32_t>(entry.value);
  line.Put(" ").Put(entry.text, sizeof entry.text).Put(entry.value < 0 ? " -" : " ");
  line.Put(entry.value < 0 ? 0 - value : value).Send(sink, context);
}

void SendLoss(uint32_t& lost, midge_line_sink sink, void* context) {
  if (lost == 0) return;
  Line line;
  line.Put("# lost ").Put(lost).Send(sink, context);
  lost = 0;
}

void LogMoment(midge_monitor* self, midge_event* event) {
  midge_log* log = reinterpret_cast<midge_run_logger*>(self)->log_;
  const midge_step& step = event->step;
  switch (event->moment) {
    case MIDGE_RUN_BEGINS:
      return midge_log_write(log, "run begins", 0);
    case MIDGE_STEP_BEGINS:
      if (step.subgraph > 0) midge_log_write(log, "in subgraph", step.subgraph);
      return midge_log_write(log, "node", step.node);
    case MIDGE_RUN_PAUSES:
      return midge_log_write(log, "run pauses at node", step.node);
    case MIDGE_RUN_ENDS:
      return midge_log_write(log, "run ends with code", event->status.code);
    default:
      return;
  }
}

}  // namespace
}  // namespace midge::log_ring

using namespace midge::log_ring;

size_t midge_log_open(midge_log* log, uint32_t* memory, size_t bytes, uint32_t (*clock)()) {
  *log = {};
  if (memory == nullptr || bytes < sizeof(Header) + sizeof(Entry)) return 0;
  constexpr uint32_t kMostEntries = 1 << 20;
  uint32_t capacity = kMostEntries;
  while (sizeof(Header) + capacity * sizeof(Entry) > bytes) capacity /= 2;

  volatile Header& header = *reinterpret_cast<Header*>(memory);
  if (header.magic != kMagic || header.version != kVersion || header.capacity != capacity) {
    memset(memory, 0, sizeof(Header) + capacity * sizeof(Entry));
    header.version = kVersion;
    header.capacity = capacity;
    header.magic = kMagic;
  }
  volatile midge_log& opened = *log;
  opened.capacity_ = capacity;
  opened.opened_at_ = header.written;
  opened.clock_ = clock;
  opened.ring_ = memory;
  return capacity;
}

void midge_log_write(midge_log* log, const char* text, int32_t value) {
  if (log->ring_ == nullptr) return;
  Entry entry = {0, log->clock_ != nullptr ? log->clock_() : 0, value, {}, 0};
  for (size_t i = 0; i < sizeof entry.text && text[i] != '\0'; ++i) entry.text[i] = text[i];
  entry.sequence = TakeNumber(HeaderOf(*log).written);
  uint32_t words[kEntryWords];
  memcpy(words, &entry, sizeof words);
  words[kEntryWords - 1] = CheckOf(words);
  Fill(*log, entry.sequence, words);
}

size_t midge_log_drain(midge_log* log, midge_line_sink sink, void* context) {
  if (log->ring_ == nullptr) return 0;
  volatile Header& header = HeaderOf(*log);
  // Only what is there now, so that a sink which logs cannot keep this going.
  const uint32_t end = header.written;
  uint32_t next = header.drained;
  uint32_t lost = end - next > log->capacity_ ? end - next - log->capacity_ : 0;
  size_t given = 0;
  for (next += lost; next != end; ++next) {
    uint32_t words[kEntryWords];
    const volatile uint32_t* slot = SlotOf(*log, next);
    for (size_t i = 0; i < kEntryWords; ++i) words[i] = slot[i];
    Entry entry;
    memcpy(&entry, words, sizeof entry);
    if (entry.sequence == next && entry.check == CheckOf(words)) {
      SendLoss(lost, sink, context);
      Send(entry, log->clock_ != nullptr, sink, context);
      header.drained = next + 1;
      ++given;
      continue;
    }
    // A writer that was interrupted will finish, unless a reset or a later lap came first.
    const bool unfinished = entry.sequence == (next < log->capacity_ ? 0 : next - log->capacity_) &&
                            next - log->opened_at_ < end - log->opened_at_ &&
                            header.written - next <= log->capacity_;
    if (unfinished) break;
    ++lost;
  }
  SendLoss(lost, sink, context);
  header.drained = next;
  return given;
}

midge_monitor* midge_log_runs(midge_run_logger* logger, midge_log* log) {
  logger->monitor_.notify = LogMoment;
  logger->log_ = log;
  return &logger->monitor_;
}
