#include "service/update.h"

#include <string.h>

#include "runtime/crc32.h"
#include "service/overlap.h"
#include "service/problem.h"
#include "service/tensors.h"

namespace midge::service {
namespace {

bool HaveSameForm(const midge_tensor& a, const midge_tensor& b) {
  if (a.type != b.type || a.bytes != b.bytes || a.rank != b.rank) return false;
  for (int32_t axis = 0; axis < a.rank; ++axis) {
    if (a.dims[axis] != b.dims[axis]) return false;
  }
  return true;
}

Problem CompareTensors(const midge_model& old_model, const midge_update& update,
                       TensorCall midge_model_calls::*call) {
  for (size_t index = 0;; ++index) {
    const midge_tensor was = (old_model.calls->*call)(old_model.instance, index);
    const midge_tensor is = (update.model.calls->*call)(update.model.instance, index);
    if (!Exists(was) && !Exists(is)) return Problem::kNone;
    if (Exists(was) != Exists(is) || !HaveSameForm(was, is)) return Problem::kOtherTensors;
    if (!update.allow_new_quantisation &&
        (was.scale != is.scale || was.zero_point != is.zero_point)) {
      return Problem::kOtherQuantisation;
    }
  }
}

}  // namespace

midge_status CheckFile(const midge_update& update) {
  if (update.file == nullptr) return Success();
  const uint32_t crc = Crc32(update.file, update.file_bytes);
  return crc == update.file_crc ? Success() : StatusOf(Problem::kWrongCrc, update.file_crc, crc);
}

midge_status PrepareUpdate(const midge_service& service, midge_request& trial) {
  const midge_update& update = *trial.update_;
  const midge_served_model* models = service.config_.models;
  // Before the set-up, which would destroy a model that is serving.
  for (size_t index = 0; index < service.config_.model_count; ++index) {
    if (models[index].model.instance == update.model.instance) {
      return StatusOf(Problem::kUpdateOverlaps, 0, index);
    }
  }
  midge_status status = update.set_up != nullptr ? update.set_up(&trial) : Success();
  if (!Failed(status)) status = CheckSetUp(update.model);
  if (Failed(status)) return status;

  for (size_t index = 0; index < service.config_.model_count; ++index) {
    if (OverlapOf(models[index].model, update.model) == Overlap::kLasting) {
      return StatusOf(Problem::kUpdateOverlaps, 0, index);
    }
  }
  const midge_model& old_model = models[trial.model].model;
  const Problem inputs = CompareTensors(old_model, update, &midge_model_calls::input);
  if (inputs != Problem::kNone) return StatusOf(inputs);
  return StatusOf(CompareTensors(old_model, update, &midge_model_calls::output));
}

midge_status CheckTrialOutput(const midge_update& update) {
  if (update.expected_output == nullptr) return Success();
  const TensorCall output = update.model.calls->output;
  const size_t bytes = BytesOf(update.model, output);
  if (bytes != update.expected_bytes) {
    return StatusOf(Problem::kOutputSize, bytes, update.expected_bytes);
  }
  const auto* expected = static_cast<const uint8_t*>(update.expected_output);
  Problem problem = Problem::kNone;
  ForEachTensor(update.model, output, [&](const midge_tensor& tensor, size_t offset) {
    if (memcmp(tensor.data, expected + offset, tensor.bytes) != 0) {
      problem = Problem::kWrongTrialOutput;
    }
  });
  return StatusOf(problem);
}

}  // namespace midge::service
