// Runs one model with the built-in L2_NORMALIZATION and with each replacement, checks each against
// double precision, and profiles them.
#include "l2_midge.h"
#include "l2_model_data.h"
#include "l2_tflm.h"
#include "tensorflow/lite/micro/micro_interpreter.h"
#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"
#include "tensorflow/lite/micro/micro_profiler.h"
#include "tensorflow/lite/micro/system_setup.h"

// The cycle meter counts what runs between these. Their bodies differ, so that they are not merged.
extern "C" __attribute__((noinline)) void meter_begin() { asm volatile("" ::: "memory"); }
extern "C" __attribute__((noinline)) void meter_end() { asm volatile("nop" ::: "memory"); }

namespace {

constexpr int kDepth = 64;
constexpr int kCount = 8 * kDepth;

alignas(16) uint8_t arena[8 * 1024];

float Sample(int index) { return static_cast<float>(index * 37 % 101 - 50) / 7; }

double WorstError(const float* output) {
  double worst = 0;
  for (int row = 0; row < kCount; row += kDepth) {
    double squares = 0;
    for (int i = row; i < row + kDepth; ++i) squares += double{Sample(i)} * Sample(i);
    for (int i = row; i < row + kDepth; ++i) {
      const double error = fabs(output[i] - Sample(i) / sqrt(squares));
      if (error > worst || isnan(error)) worst = error;
    }
  }
  return worst;
}

template <typename Invoke>
bool Trial(const char* name, tflite::MicroProfiler& profiler, float* input, const float* output,
           Invoke invoke) {
  for (int i = 0; i < kCount; ++i) input[i] = Sample(i);
  const uint32_t event = profiler.BeginEvent(name);
  meter_begin();
  const bool ran = invoke();
  meter_end();
  profiler.EndEvent(event);
  const double error = WorstError(output);
  MicroPrintf("%s: worst error %.1e", name, error);
  return ran && error <= 1e-5;
}

bool TryTflm(const char* name, tflite::MicroProfiler& profiler, bool replace) {
  tflite::MicroMutableOpResolver<2> resolver;
  resolver.AddL2Normalization();
  if (replace) resolver.AddBuiltin(tflite::BuiltinOperator_L2_NORMALIZATION, RegisterL2(), 2, 2);
  tflite::MicroInterpreter interpreter(tflite::GetModel(g_l2_model_data), resolver, arena,
                                       sizeof arena);
  return interpreter.AllocateTensors() == kTfLiteOk &&
         Trial(name, profiler, interpreter.input(0)->data.f, interpreter.output(0)->data.f,
               [&] { return interpreter.Invoke() == kTfLiteOk; });
}

bool TryMidge(const char* name, tflite::MicroProfiler& profiler) {
  const midge::Operator* const operators[] = {midge::OperatorOf<L2Normalize>(),
                                              midge::op::L2Normalization};
  midge::Interpreter interpreter;
  return interpreter.Setup(g_l2_model_data, g_l2_model_data_size, operators, arena, sizeof arena)
             .ok() &&
         Trial(name, profiler, interpreter.input(0).as<float>(), interpreter.output(0).as<float>(),
               [&] { return interpreter.Invoke().ok(); });
}

}  // namespace

int main() {
  tflite::InitializeTarget();
  static tflite::MicroProfiler profiler;
  const bool passed = TryTflm("built-in", profiler, false) && TryTflm("TFLM API", profiler, true) &&
                      TryMidge("Midge API", profiler);
  profiler.LogTicksPerTagCsv();
  return passed ? 0 : 1;
}
