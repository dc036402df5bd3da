#include "service/tensors.h"

#include <string.h>

#include "service/problem.h"

namespace midge::service {
namespace {

midge_status CheckSize(const midge_model& model, TensorCall call, const void* buffer, size_t bytes,
                       Problem problem) {
  const size_t needed = BytesOf(model, call), found = buffer != nullptr ? bytes : 0;
  return found == needed ? Success() : StatusOf(problem, needed, found);
}

midge_status Verdict(bool accepted) {
  return StatusOf(accepted ? Problem::kNone : Problem::kHookDeclined);
}

// A trial need not say where its outputs go.
bool CopiesOutputs(const midge_request& request) {
  return request.read_outputs == nullptr &&
         (request.update_ == nullptr || request.output != nullptr);
}

}  // namespace

size_t BytesOf(const midge_model& model, TensorCall call) {
  return ForEachTensor(model, call, [](const midge_tensor&, size_t) {});
}

midge_status WriteInputs(midge_request& request, const midge_model& model) {
  midge_status status = Success();
  if (CopiesOutputs(request)) {
    status = CheckSize(model, model.calls->output, request.output, request.output_bytes,
                       Problem::kOutputSize);
  }
  if (!Failed(status) && request.write_inputs == nullptr) {
    status = CheckSize(model, model.calls->input, request.input, request.input_bytes,
                       Problem::kInputSize);
  }
  if (!Failed(status) && request.reset) status = model.calls->reset(model.instance);
  if (Failed(status)) return status;

  if (request.write_inputs != nullptr) return Verdict(request.write_inputs(&request, model));
  ForEachTensor(model, model.calls->input, [&](const midge_tensor& tensor, size_t offset) {
    // A bound input may be the request's own buffer.
    const uint8_t* from = static_cast<const uint8_t*>(request.input) + offset;
    if (from != tensor.data) memcpy(tensor.data, from, tensor.bytes);
  });
  return status;
}

midge_status ReadOutputs(midge_request& request, const midge_model& model) {
  if (CopiesOutputs(request)) {
    ForEachTensor(model, model.calls->output, [&](const midge_tensor& tensor, size_t offset) {
      uint8_t* to = static_cast<uint8_t*>(request.output) + offset;
      if (to != tensor.data) memcpy(to, tensor.data, tensor.bytes);
    });
  }
  return Verdict(request.read_outputs == nullptr || request.read_outputs(&request, model));
}

}  // namespace midge::service
