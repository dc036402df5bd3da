// Runs models through the TFLM API. In each folder it reads model.tflite and input.bin (a count of
// steps, then each step's inputs), and writes output.bin and arena.txt. The arena is exactly as
// large as arena_used_bytes() says, after a check that a byte less fails.
#include <cstdio>
#include <cstring>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "tensorflow/lite/micro/all_ops_resolver.h"
#include "tensorflow/lite/micro/cortex_m_generic/debug_log_callback.h"
#include "tensorflow/lite/micro/micro_interpreter.h"

namespace {

std::string messages;

std::string ReadFile(const std::string& path) {
  return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

// 0 if the model is refused.
size_t ArenaUsed(const tflite::Model* model, size_t size) {
  std::vector<uint8_t> arena(size);
  const tflite::AllOpsResolver resolver;
  tflite::MicroInterpreter interpreter(model, resolver, arena.data(), size);
  return interpreter.AllocateTensors() == kTfLiteOk ? interpreter.arena_used_bytes() : 0;
}

bool Run(const std::string& folder) {
  const std::string file = ReadFile(folder + "/model.tflite");
  const tflite::Model* model = tflite::GetModel(file.data(), file.size());
  size_t used = ArenaUsed(model, 1 << 16);
  if (used == 0) used = ArenaUsed(model, 1 << 24);
  if (used == 0) return false;
  if (ArenaUsed(model, used - 1) != 0) {
    messages = "a smaller arena than arena_used_bytes() works";
    return false;
  }

  std::vector<uint8_t> arena(used, 0xFF);
  const tflite::AllOpsResolver resolver;
  tflite::MicroInterpreter interpreter(model, resolver, arena.data(), used);
  if (interpreter.AllocateTensors() != kTfLiteOk) return false;
  std::ifstream input(folder + "/input.bin", std::ios::binary);
  std::ofstream output(folder + "/output.bin", std::ios::binary);
  uint32_t steps = 0;
  for (input.read(reinterpret_cast<char*>(&steps), sizeof steps); steps != 0; --steps) {
    for (size_t i = 0; i < interpreter.inputs_size(); ++i) {
      input.read(interpreter.input(i)->data.raw,
                 static_cast<std::streamsize>(interpreter.input(i)->bytes));
    }
    if (!input || interpreter.Invoke() != kTfLiteOk) return false;
    for (size_t i = 0; i < interpreter.outputs_size(); ++i) {
      output.write(interpreter.output(i)->data.raw,
                   static_cast<std::streamsize>(interpreter.output(i)->bytes));
    }
  }
  std::ofstream(folder + "/arena.txt") << used;
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  RegisterDebugLogCallback([](const char* text) { messages += text; });
  for (int i = 1; i < argc; ++i) {
    messages.clear();
    if (!Run(argv[i])) std::ofstream(std::string(argv[i]) + "/error.txt") << messages;
  }
}
