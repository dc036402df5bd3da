// The same operator, written for TFLM's API.
#pragma once

#include "l2_kernel.h"
#include "tensorflow/lite/kernels/kernel_util.h"
#include "tensorflow/lite/micro/kernels/kernel_util.h"

inline TfLiteStatus PrepareL2(TfLiteContext* context, TfLiteNode* node) {
  TF_LITE_ENSURE_EQ(context, tflite::NumInputs(node), 1);
  TF_LITE_ENSURE_EQ(context, tflite::NumOutputs(node), 1);
  tflite::MicroContext* micro_context = tflite::GetMicroContext(context);
  TfLiteTensor* input = micro_context->AllocateTempInputTensor(node, 0);
  TfLiteTensor* output = micro_context->AllocateTempOutputTensor(node, 0);
  TF_LITE_ENSURE(context, input != nullptr && output != nullptr);
  TF_LITE_ENSURE_TYPES_EQ(context, input->type, kTfLiteFloat32);
  TF_LITE_ENSURE_TYPES_EQ(context, output->type, kTfLiteFloat32);
  TF_LITE_ENSURE(context,
                 tflite::NumDimensions(input) > 0 && tflite::HaveSameShapes(input, output));
  micro_context->DeallocateTempTfLiteTensor(input);
  micro_context->DeallocateTempTfLiteTensor(output);
  return kTfLiteOk;
}

inline TfLiteStatus InvokeL2(TfLiteContext* context, TfLiteNode* node) {
  const TfLiteEvalTensor* input = tflite::micro::GetEvalInput(context, node, 0);
  TfLiteEvalTensor* output = tflite::micro::GetEvalOutput(context, node, 0);
  const tflite::RuntimeShape shape = tflite::micro::GetTensorShape(input);
  NormalizeRows(tflite::micro::GetTensorData<float>(input),
                tflite::micro::GetTensorData<float>(output), shape.FlatSize(),
                shape.Dims(shape.DimensionsCount() - 1));
  return kTfLiteOk;
}

inline TFLMRegistration RegisterL2() {
  return tflite::micro::RegisterOp(nullptr, PrepareL2, InvokeL2);
}
