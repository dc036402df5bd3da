// What the cases share: the models that test_cases.py builds, an arena, and the log.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "tensorflow/lite/micro/all_ops_resolver.h"
#include "tensorflow/lite/micro/cortex_m_generic/debug_log_callback.h"
#include "tensorflow/lite/micro/micro_interpreter.h"

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using tflite::MicroInterpreter;

inline const std::string& FileOf(const std::string& name) {
  static std::map<std::string, std::string> files;
  if (files.count(name) == 0) {
    std::ifstream file(std::string(std::getenv("MIDGE_MODELS")) + "/" + name, std::ios::binary);
    files[name] = (std::ostringstream() << file.rdbuf()).str();
  }
  return files[name];
}

inline const tflite::Model* ModelOf(const std::string& name) {
  return tflite::GetModel(FileOf(name).data());
}

inline std::vector<float> Floats(const TfLiteTensor* tensor) {
  return {tensor->data.f, tensor->data.f + tensor->bytes / sizeof(float)};
}

// Fills the first input with the value, and gives the first output; empty after a failure.
inline std::vector<float> Step(MicroInterpreter& interpreter, float value) {
  TfLiteTensor* input = interpreter.input(0);
  if (input != nullptr) std::fill_n(input->data.f, input->bytes / sizeof(float), value);
  return interpreter.Invoke() == kTfLiteOk ? Floats(interpreter.output(0)) : std::vector<float>();
}

class Tflm : public testing::Test {
 protected:
  static constexpr size_t kSize = 16384;

  Tflm() {
    log.clear();
    RegisterDebugLogCallback([](const char* text) { log += text; });
  }

  static inline std::string log;
  alignas(16) uint8_t arena[kSize] = {};
  tflite::AllOpsResolver all;
};

#define ASSERT_OK(call) ASSERT_EQ(call, kTfLiteOk) << log
