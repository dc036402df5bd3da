// The smallest TFLM program: a model that has learnt a sine wave.
#include <math.h>

#include "sine_model_data.h"
#include "tensorflow/lite/micro/micro_interpreter.h"
#include "tensorflow/lite/micro/micro_log.h"
#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"
#include "tensorflow/lite/micro/system_setup.h"
#include "tensorflow/lite/schema/schema_generated.h"

namespace {

constexpr int kTensorArenaSize = 2000;
uint8_t tensor_arena[kTensorArenaSize];

}  // namespace

int main() {
  tflite::InitializeTarget();
  const tflite::Model* model = tflite::GetModel(g_sine_model_data);
  if (model->version() != TFLITE_SCHEMA_VERSION) return 1;

  tflite::MicroMutableOpResolver<1> resolver;
  TF_LITE_ENSURE_STATUS(resolver.AddFullyConnected());
  tflite::MicroInterpreter interpreter(model, resolver, tensor_arena, kTensorArenaSize);
  TF_LITE_ENSURE_STATUS(interpreter.AllocateTensors());

  for (int step = 0; step <= 6; ++step) {
    const auto x = static_cast<float>(step);
    interpreter.input(0)->data.f[0] = x;
    TF_LITE_ENSURE_STATUS(interpreter.Invoke());
    MicroPrintf("x %d: model %.4f, sine %.4f", step, double{interpreter.output(0)->data.f[0]},
                double{sinf(x)});
  }
  return 0;
}
