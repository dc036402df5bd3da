// Moves a request's data into and out of a model.
#pragma once

#include "midge/service.h"

namespace midge::service {

// A model's `input` or `output`.
using TensorCall = midge_tensor (*)(const void* instance, size_t index);

// One that awaits its caller's buffer has no data, and an empty one has no bytes.
inline bool Exists(const midge_tensor& tensor) {
  return tensor.data != nullptr || tensor.bytes != 0;
}

// Calls `visit(tensor, offset)` for each tensor that has data, and returns the bytes of them all.
template <typename Visit>
size_t ForEachTensor(const midge_model& model, TensorCall call, Visit visit) {
  for (size_t index = 0, offset = 0;; ++index) {
    const midge_tensor tensor = call(model.instance, index);
    if (!Exists(tensor)) return offset;
    if (tensor.data != nullptr && tensor.bytes != 0) visit(tensor, offset);
    offset += tensor.bytes;
  }
}

size_t BytesOf(const midge_model& model, TensorCall call);

// It checks the room for the outputs too, so that a request never fails for that after it has
// changed the model's state.
midge_status WriteInputs(midge_request& request, const midge_model& model);
midge_status ReadOutputs(midge_request& request, const midge_model& model);

}  // namespace midge::service
