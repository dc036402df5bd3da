// A streaming keyword spotter. The front end makes a frame of features every 10 ms, and the model
// keeps its own history in a resource variable. Its "keyword" is a low note and then a high one.
#include <math.h>

#include "keyword_model_data.h"
#include "tensorflow/lite/experimental/microfrontend/lib/frontend.h"
#include "tensorflow/lite/experimental/microfrontend/lib/frontend_util.h"
#include "tensorflow/lite/micro/micro_interpreter.h"
#include "tensorflow/lite/micro/micro_log.h"
#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"
#include "tensorflow/lite/micro/micro_resource_variable.h"
#include "tensorflow/lite/micro/system_setup.h"

namespace {

constexpr int kSampleRate = 16000;
constexpr int kBlockSamples = 160;
constexpr int kBlocksPerNote = 20;
// In hertz; 0 is a pause. Only the second pair rises.
constexpr int kNotes[] = {0, 2400, 600, 0, 0, 600, 2400, 0, 0, 600, 0};

alignas(16) uint8_t tensor_arena[12 * 1024];
alignas(16) uint8_t variable_arena[1024];

// Stands in for a microphone.
void Record(int hertz, int16_t* samples) {
  for (int i = 0; i < kBlockSamples; ++i) {
    const float turns = static_cast<float>(hertz * i % kSampleRate) / kSampleRate;
    samples[i] = static_cast<int16_t>(8000 * sinf(6.2831853F * turns));
  }
}

}  // namespace

int main() {
  tflite::InitializeTarget();
  FrontendConfig config;
  FrontendFillConfigWithDefaults(&config);
  config.filterbank.num_channels = 40;
  FrontendState frontend;
  if (!FrontendPopulateState(&config, &frontend, kSampleRate)) return 1;

  tflite::MicroMutableOpResolver<8> resolver;
  resolver.AddVarHandle();
  resolver.AddReadVariable();
  resolver.AddAssignVariable();
  resolver.AddConcatenation();
  resolver.AddSlice();
  resolver.AddDequantize();
  resolver.AddFullyConnected();
  resolver.AddLogistic();
  auto* variables = tflite::MicroResourceVariables::Create(
      tflite::MicroAllocator::Create(variable_arena, sizeof variable_arena), 20);
  tflite::MicroInterpreter interpreter(tflite::GetModel(g_keyword_model_data), resolver,
                                       tensor_arena, sizeof tensor_arena, variables);
  TF_LITE_ENSURE_STATUS(interpreter.AllocateTensors());

  int milliseconds = 0;
  for (const int hertz : kNotes) {
    for (int block = 0; block < kBlocksPerNote; ++block, milliseconds += 10) {
      int16_t samples[kBlockSamples];
      Record(hertz, samples);
      for (size_t done = 0, read = 0; done < kBlockSamples; done += read) {
        const FrontendOutput frame =
            FrontendProcessSamples(&frontend, samples + done, kBlockSamples - done, &read);
        if (frame.size == 0) continue;
        for (size_t i = 0; i < frame.size; ++i) {
          const int level = frame.values[i] < 1024 ? frame.values[i] / 4 : 255;
          interpreter.input(0)->data.int8[i] = static_cast<int8_t>(level - 128);
        }
        TF_LITE_ENSURE_STATUS(interpreter.Invoke());
        if (interpreter.output(0)->data.f[0] > 0.9F) {
          MicroPrintf("Heard the keyword at %d ms", milliseconds);
          variables->ResetAll();
        }
      }
    }
  }
  FrontendFreeStateContents(&frontend);
  return 0;
}
