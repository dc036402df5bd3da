// A TfLiteContext whose functions lead to a MicroContext.
#pragma once

#include "tensorflow/lite/micro/micro_context.h"

namespace midge::tflm {

// All but ReportError.
void Connect(TfLiteContext& context, tflite::MicroContext& target);

}  // namespace midge::tflm
