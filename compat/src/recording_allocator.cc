#include "in_place.h"
#include "tensorflow/lite/micro/micro_log.h"
#include "tensorflow/lite/micro/recording_micro_allocator.h"

namespace tflite {
namespace {

// The printf of a small C library has no %zu.
unsigned Narrow(size_t number) { return static_cast<unsigned>(number); }

}  // namespace

RecordingMicroAllocator* RecordingMicroAllocator::Create(uint8_t* arena, size_t size,
                                                         ErrorReporter* /*reporter*/) {
  return midge::tflm::BuildInOwnArena<RecordingMicroAllocator>(arena, size);
}

void RecordingMicroAllocator::PrintAllocations() const {
  // TFLM's labels, which scripts look for. Its "head" is the activations, and its "tail" the rest.
  static constexpr const char* kLabels[kRecordCount][2] = {
      {"TfLiteEvalTensor data", "allocations"},
      {"Persistent TfLiteTensor data", "tensors"},
      {"Persistent TfLiteTensor quantization data", "allocations"},
      {"Persistent buffer data", "allocations"},
      {"TfLiteTensor variable buffer data", "allocations"},
      {"NodeAndRegistration struct", "allocations"},
      {"Operator runtime data", "OpData structs"}};
  MicroPrintf("[RecordingMicroAllocator] Arena allocation total %u bytes",
              Narrow(arena_.GetUsedBytes()));
  MicroPrintf("[RecordingMicroAllocator] Arena allocation head %u bytes",
              Narrow(arena_.GetNonPersistentUsedBytes()));
  MicroPrintf("[RecordingMicroAllocator] Arena allocation tail %u bytes",
              Narrow(arena_.GetPersistentUsedBytes()));
  for (int type = 0; type < kRecordCount; ++type) {
    const RecordedAllocation& record = recorded_[type];
    if (record.used_bytes == 0) continue;
    MicroPrintf(
        "[RecordingMicroAllocator] '%s' used %u bytes with alignment overhead (requested %u bytes "
        "for %u %s)",
        kLabels[type][0], Narrow(record.used_bytes), Narrow(record.requested_bytes),
        Narrow(record.count), kLabels[type][1]);
  }
}

}  // namespace tflite
