#pragma once

#include "tensorflow/lite/micro/compatibility.h"
#include "tensorflow/lite/micro/micro_profiler_interface.h"

namespace midge {
namespace tflm {

// MicroProfiler's store. It is apart so that the library holds no class with a virtual destructor,
// which would link the heap.
class EventLog {
 public:
  static constexpr uint32_t kMaxEvents = 4096;

  uint32_t Begin(const char* tag);
  void End(uint32_t handle);
  void Clear() { count_ = dropped_ = 0; }
  uint32_t TotalTicks() const;
  void PrintSentences() const;
  void PrintCsv() const;
  void PrintCsvByTag() const;

 private:
  struct Event {
    const char* tag;
    uint32_t start;
    uint32_t ticks;
  };

  void PrintDropped() const;

  Event events_[kMaxEvents];
  uint32_t count_ = 0;
  uint32_t dropped_ = 0;
};

}  // namespace tflm
}  // namespace midge

namespace tflite {

// Events past the 4,096th are dropped, and each report says how many.
class MicroProfiler : public MicroProfilerInterface {
 public:
  uint32_t BeginEvent(const char* tag) override { return log_.Begin(tag); }
  void EndEvent(uint32_t handle) override { log_.End(handle); }

  void ClearEvents() { log_.Clear(); }
  uint32_t GetTotalTicks() const { return log_.TotalTicks(); }
  void Log() const { log_.PrintSentences(); }
  void LogCsv() const { log_.PrintCsv(); }
  void LogTicksPerTagCsv() const { log_.PrintCsvByTag(); }

  TF_LITE_REMOVE_VIRTUAL_DELETE

 private:
  midge::tflm::EventLog log_;
};

// Times a block. The profiler may be null.
class ScopedMicroProfiler {
 public:
  ScopedMicroProfiler(const char* tag, MicroProfilerInterface* profiler)
      : profiler_(profiler), handle_(profiler != nullptr ? profiler->BeginEvent(tag) : 0) {}
  ScopedMicroProfiler(const ScopedMicroProfiler&) = delete;
  ~ScopedMicroProfiler() {
    if (profiler_ != nullptr) profiler_->EndEvent(handle_);
  }

 private:
  MicroProfilerInterface* profiler_;
  uint32_t handle_;
};

}  // namespace tflite
