// One model as an interpreted, a compiled and a TFLM one: in a service, swapped, and locked. It
// prints each result for test_kinds.py. The model, on standard input, keeps a sum of its inputs.
#include <stdio.h>

#include "midge/locked_model.hpp"
#include "midge/service.h"
#include "sum.h"
#include "tensorflow/lite/micro/micro_interpreter.h"
#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"

namespace {

constexpr uint32_t kKinds = 3;
alignas(16) uint8_t file[4096], arenas[kKinds][4096];

struct Job : midge_request {
  Job(uint32_t index, float value) : midge_request{}, in{value, value} {
    model = index;
    input = in;
    output = out;
    input_bytes = output_bytes = sizeof in;
  }

  void Print() const { status.code == MIDGE_OK ? printf("%g ", out[1]) : printf("failed "); }

  float in[2], out[2] = {};
};

void Serve(midge_service& service, midge_served_model* models, size_t count) {
  const midge_service_config config = {midge_port_posix(), models, count, 4, MIDGE_REFUSE_NEW, 1};
  midge_service_init(&service, &config);
  midge_service_work(&service, 0);  // This thread is the worker.
}

void PrintRun(midge_service& service, uint32_t index, float value) {
  Job job(index, value);
  midge_service_run(&service, &job);
  job.Print();
}

void ServeAll(const midge_model* kinds) {
  midge_service service;
  midge_served_model models[kKinds] = {};
  for (uint32_t kind = 0; kind < kKinds; ++kind) models[kind].model = kinds[kind];
  Serve(service, models, kKinds);
  for (uint32_t kind = 0; kind < kKinds; ++kind) {
    PrintRun(service, kind, 1);
    PrintRun(service, kind, 2);
    Job cancelled(kind, 100);
    midge_service_submit(&service, &cancelled);
    midge_service_work(&service, 0);
    midge_service_cancel(&service, &cancelled);
    midge_service_wait(&service, &cancelled, MIDGE_FOREVER);
    cancelled.Print();
    PrintRun(service, kind, 4);
    printf("\n");
  }
}

void SwapInTurn(const midge_model* kinds) {
  midge_service service;
  midge_served_model model = {};
  model.model = kinds[0];
  Serve(service, &model, 1);
  for (uint32_t kind = 1; kind <= kKinds; ++kind) {
    midge_update update = {};
    update.model = kinds[kind % kKinds];
    Job trial(0, 50);
    trial.reset = true;
    midge_service_swap(&service, &trial, &update);
    midge_service_wait(&service, &trial, MIDGE_FOREVER);
    trial.Print();
    PrintRun(service, 0, 5);
    printf("\n");
  }
}

void Lock(const midge_model& model) {
  midge_locked_model locked;
  midge_locked_model_init(&locked, midge_port_posix(), model);
  midge::ModelGuard guard(locked, 0);
  if (!guard.Reset().ok()) return;
  guard.input(0).as<float>()[1] = 6;
  if (guard.Invoke().ok()) printf("%g\n", guard.output(0).as<float>()[1]);
}

}  // namespace

int main() {
  const size_t file_bytes = fread(file, 1, sizeof file, stdin);
  midge::Interpreter interpreter;
  if (!interpreter.Setup(file, file_bytes, midge::AllOps(), arenas[0], sizeof arenas[0]).ok())
    return 1;

  sum_instance compiled = {};
  if (sum_init(&compiled, arenas[1], sizeof arenas[1]).code != MIDGE_OK) return 2;

  tflite::MicroMutableOpResolver<4> resolver;
  resolver.AddAdd();
  resolver.AddVarHandle();
  resolver.AddReadVariable();
  resolver.AddAssignVariable();
  tflite::MicroInterpreter tflm(tflite::GetModel(file), resolver, arenas[2], sizeof arenas[2]);
  if (tflm.AllocateTensors() != kTfLiteOk) return 3;

  const midge_model kinds[] = {interpreter.AsModel(), sum_model(&compiled), tflm.AsModel()};
  ServeAll(kinds);
  SwapInTurn(kinds);
  for (const midge_model& model : kinds) Lock(model);
}
