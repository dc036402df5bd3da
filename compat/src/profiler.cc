#include <string.h>

#include "tensorflow/lite/micro/micro_log.h"
#include "tensorflow/lite/micro/micro_profiler.h"
#include "tensorflow/lite/micro/micro_time.h"

namespace midge::tflm {
namespace {

unsigned long Long(uint32_t number) { return number; }

}  // namespace

uint32_t EventLog::Begin(const char* tag) {
  if (count_ == kMaxEvents) {
    ++dropped_;
    return kMaxEvents;
  }
  events_[count_] = {tag, tflite::GetCurrentTimeTicks(), 0};
  return count_++;
}

void EventLog::End(uint32_t handle) {
  if (handle < count_)
    events_[handle].ticks = tflite::GetCurrentTimeTicks() - events_[handle].start;
}

uint32_t EventLog::TotalTicks() const {
  uint32_t total = 0;
  for (uint32_t i = 0; i < count_; ++i) total += events_[i].ticks;
  return total;
}

void EventLog::PrintDropped() const {
  if (dropped_ == 0) return;
  MicroPrintf("%lu later events were dropped: the profiler holds %lu. Call ClearEvents() sooner.",
              Long(dropped_), Long(kMaxEvents));
}

void EventLog::PrintSentences() const {
  for (uint32_t i = 0; i < count_; ++i) {
    MicroPrintf("%s took %lu ticks (%lu ms).", events_[i].tag, Long(events_[i].ticks),
                Long(tflite::TicksToMs(static_cast<int32_t>(events_[i].ticks))));
  }
  PrintDropped();
}

void EventLog::PrintCsv() const {
  MicroPrintf("\"Event\",\"Tag\",\"Ticks\"");
  for (uint32_t i = 0; i < count_; ++i) {
    MicroPrintf("%lu,%s,%lu", Long(i), events_[i].tag, Long(events_[i].ticks));
  }
  PrintDropped();
}

void EventLog::PrintCsvByTag() const {
  MicroPrintf("\"Unique Tag\",\"Total ticks across all events with that tag.\"");
  for (uint32_t i = 0; i < count_; ++i) {
    const auto same_tag = [&](uint32_t other) {
      return strcmp(events_[other].tag, events_[i].tag) == 0;
    };
    uint32_t first = 0;
    while (!same_tag(first)) ++first;
    if (first != i) continue;
    uint32_t ticks = 0;
    for (uint32_t other = i; other < count_; ++other) {
      if (same_tag(other)) ticks += events_[other].ticks;
    }
    MicroPrintf("%s, %lu", events_[i].tag, Long(ticks));
  }
  MicroPrintf("\"total number of ticks\", %lu", Long(TotalTicks()));
  PrintDropped();
}

}  // namespace midge::tflm
