// SetRegions: the activations go into the application's own memories.
#include "model_access.h"
#include "runtime/apart.h"
#include "session.h"

TfLiteStatus tflite::MicroInterpreter::KeepRegions(const midge_span* regions, size_t count) {
  using namespace midge::tflm;
  if (midge::IsReady(session_.interpreter) || preserve_all_tensors()) {
    Say(session_.log, Message::kRegionsRefused);
    return kTfLiteError;
  }
  // A compiled model's init is not told of the whole arena.
  if (session_.allocator != nullptr && AsCompiled(session_.model) != nullptr) {
    const auto& arena = session_.allocator->arena();
    const midge_status status = midge::CheckApart(regions, count, {arena.start(), arena.size()});
    if (status.code != MIDGE_OK) {
      Say(session_.log, Message::kRegionNotApart, static_cast<int>(status.found));
      return kTfLiteError;
    }
  }
  session_.activation_regions = regions;
  session_.activation_region_count = count;
  return kTfLiteOk;
}
