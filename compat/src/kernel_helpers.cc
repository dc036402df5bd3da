#include <float.h>
#include <string.h>

#include "ops/quantization.h"
#include "tensorflow/lite/kernels/internal/quantization_util.h"
#include "tensorflow/lite/kernels/kernel_util.h"
#include "tensorflow/lite/micro/kernels/kernel_util.h"
#include "tensorflow/lite/micro/micro_utils.h"
#include "tensors.h"

namespace tflite {
namespace {

midge::Type StoredTypeOf(TfLiteType type) {
  for (uint8_t stored = 0; stored <= static_cast<uint8_t>(midge::Type::kInt4); ++stored) {
    if (midge::tflm::TfLiteTypeOf(stored) == type) return static_cast<midge::Type>(stored);
  }
  return midge::Type::kAbsent;
}

}  // namespace

void QuantizeMultiplier(double real, int32_t* multiplier, int* shift) {
  const midge::Scale scale = midge::ScaleOf(real);
  *multiplier = scale.multiplier;
  *shift = static_cast<int>(scale.shift);
}

int32_t MultiplyByQuantizedMultiplier(int32_t value, int32_t multiplier, int shift) {
  return midge::Requantize(value, {multiplier, shift});
}

int32_t MultiplyByQuantizedMultiplier(int64_t value, int32_t multiplier, int shift) {
  return midge::RequantizeWide(value, {multiplier, shift});
}

void CalculateActivationRange(TfLiteFusedActivation activation, float* least, float* most) {
  const bool from_zero = activation == kTfLiteActRelu || activation == kTfLiteActRelu6;
  *least = from_zero ? 0 : activation == kTfLiteActReluN1To1 ? -1 : -FLT_MAX;
  *most = activation == kTfLiteActRelu6 ? 6 : activation == kTfLiteActReluN1To1 ? 1 : FLT_MAX;
}

TfLiteStatus CalculateActivationRangeQuantized(TfLiteContext* context,
                                               TfLiteFusedActivation activation,
                                               TfLiteTensor* output, int32_t* least,
                                               int32_t* most) {
  TF_LITE_ENSURE_MSG(
      context,
      output->type == kTfLiteInt8 || output->type == kTfLiteUInt8 || output->type == kTfLiteInt16,
      "A quantised activation range needs an output of int8, uint8 or int16.");
  const midge::Range<int32_t> range = midge::RangeOf(StoredTypeOf(output->type));
  const auto level = [&](float real) {
    const int64_t exact =
        int64_t{output->params.zero_point} + midge::RoundToInt32(real / output->params.scale);
    return static_cast<int32_t>(midge::Clamp<int64_t>(exact, range.min, range.max));
  };
  float low = 0;
  float high = 0;
  CalculateActivationRange(activation, &low, &high);
  *least = low == -FLT_MAX ? range.min : level(low);
  *most = high == FLT_MAX ? range.max : level(high);
  return kTfLiteOk;
}

int ElementCount(const TfLiteIntArray& dims) { return static_cast<int>(NumElements(&dims)); }

TfLiteStatus TfLiteTypeSizeOf(TfLiteType type, size_t* bytes) {
  *bytes = (midge::BitsOf(StoredTypeOf(type)) + 7) / 8;
  return *bytes != 0 ? kTfLiteOk : kTfLiteError;
}

TfLiteStatus TfLiteEvalTensorByteLength(const TfLiteEvalTensor* tensor, size_t* bytes) {
  TF_LITE_ENSURE_STATUS(TfLiteTypeSizeOf(tensor->type, bytes));
  *bytes *= static_cast<size_t>(ElementCount(*tensor->dims));
  return kTfLiteOk;
}

size_t EvalTensorBytes(const TfLiteEvalTensor* tensor) {
  size_t bytes = 0;
  TfLiteEvalTensorByteLength(tensor, &bytes);
  return bytes;
}

TfLiteStatus micro::CreateWritableTensorDimsWithCopy(TfLiteContext* context, TfLiteTensor* tensor,
                                                     TfLiteEvalTensor* eval_tensor) {
  if (tensor == nullptr || eval_tensor == nullptr) return kTfLiteError;
  const int rank = tensor->dims->size;
  void* copy = context->AllocatePersistentBuffer(
      context, TfLiteIntArrayGetSizeInBytes(midge::Max(rank, int{midge::kMaxRank})));
  if (copy == nullptr) return kTfLiteError;
  memcpy(copy, tensor->dims, TfLiteIntArrayGetSizeInBytes(rank));
  tensor->dims = eval_tensor->dims = static_cast<TfLiteIntArray*>(copy);
  return kTfLiteOk;
}

}  // namespace tflite
