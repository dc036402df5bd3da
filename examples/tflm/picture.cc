// Names the garment in a 28 x 28 picture, and shows where the time and the arena went.
#include "fashion_model_data.h"
#include "tensorflow/lite/micro/micro_log.h"
#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"
#include "tensorflow/lite/micro/micro_profiler.h"
#include "tensorflow/lite/micro/micro_utils.h"
#include "tensorflow/lite/micro/recording_micro_interpreter.h"
#include "tensorflow/lite/micro/system_setup.h"

namespace {

constexpr int kSide = 28;
constexpr const char* kLabels[] = {"T-shirt", "trousers", "pullover", "dress", "coat",
                                   "sandal",  "shirt",    "sneaker",  "bag",   "ankle boot"};

constexpr int kTensorArenaSize = 16 * 1024;
alignas(16) uint8_t tensor_arena[kTensorArenaSize];

// Stands in for a camera: a waist and two legs.
float Brightness(int row, int column) {
  const bool between_legs = row > 7 && (column == 13 || column == 14);
  return column >= 9 && column <= 18 && !between_legs ? 0.8F : 0;
}

}  // namespace

int main() {
  tflite::InitializeTarget();
  static tflite::MicroMutableOpResolver<6> resolver;
  resolver.AddConv2D(tflite::Register_CONV_2D_INT8());
  resolver.AddDepthwiseConv2D(tflite::Register_DEPTHWISE_CONV_2D_INT8());
  resolver.AddMaxPool2D(tflite::Register_MAX_POOL_2D_INT8());
  resolver.AddReshape();
  resolver.AddFullyConnected(tflite::Register_FULLY_CONNECTED_INT8());
  resolver.AddSoftmax(tflite::Register_SOFTMAX_INT8());

  static tflite::MicroProfiler profiler;
  static tflite::RecordingMicroInterpreter interpreter(tflite::GetModel(g_fashion_model_data),
                                                       resolver, tensor_arena, kTensorArenaSize,
                                                       nullptr, &profiler);
  TF_LITE_ENSURE_STATUS(interpreter.AllocateTensors());

  TfLiteTensor* input = interpreter.input(0);
  for (int i = 0; i < kSide * kSide; ++i) {
    input->data.int8[i] = tflite::FloatToQuantizedType<int8_t>(
        Brightness(i / kSide, i % kSide), input->params.scale, input->params.zero_point);
  }
  TF_LITE_ENSURE_STATUS(interpreter.Invoke());

  const TfLiteTensor* output = interpreter.output(0);
  int best = 0;
  for (int i = 1; i < output->dims->data[1]; ++i) {
    if (output->data.int8[i] > output->data.int8[best]) best = i;
  }
  MicroPrintf("The picture shows: %s", kLabels[best]);
  profiler.LogCsv();
  interpreter.GetMicroAllocator().PrintAllocations();
  return 0;
}
