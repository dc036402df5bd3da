#include <new>

#include "diagnose/zoo/zoo.h"
#include "midge/checked.h"
#include "tensorflow/lite/micro/kernels/kernel_util.h"
#include "tensorflow/lite/micro/micro_interpreter.h"
#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"

extern const uint8_t model_file[];

namespace zoo::model {
namespace {

constexpr size_t kScratchBytes = 80, kTensorBytes = 64;

float* PassOn(TfLiteContext* context, TfLiteNode* node) {
  const float* input = tflite::micro::GetEvalInput(context, node, 0)->data.f;
  float* output = tflite::micro::GetEvalOutput(context, node, 0)->data.f;
  for (size_t i = 0; i < kTensorBytes / sizeof(float); ++i) output[i] = input[i];
  return output;
}

TfLiteStatus PrepareCulprit(TfLiteContext* context, TfLiteNode* /*node*/) {
  int index = 0;
  return context->RequestScratchBufferInArena(context, kScratchBytes, &index);
}

TfLiteStatus InvokeCulprit(TfLiteContext* context, TfLiteNode* node) {
  RunCulprit({{PassOn(context, node), kTensorBytes},
              {context->GetScratchBuffer(context, 0), kScratchBytes}});
  return kTfLiteOk;
}

void* InitKeeper(TfLiteContext* context, const char* /*options*/, size_t /*size*/) {
  return new (context->AllocatePersistentBuffer(context, 16)) uint32_t[4]{};
}

TfLiteStatus InvokeKeeper(TfLiteContext* context, TfLiteNode* node) {
  RunKeeper(static_cast<uint32_t*>(node->user_data), PassOn(context, node));
  return kTfLiteOk;
}

using Resolver = tflite::MicroMutableOpResolver<3>;
alignas(Resolver) uint8_t resolver_room[sizeof(Resolver)];
alignas(tflite::MicroInterpreter) uint8_t interpreter_room[sizeof(tflite::MicroInterpreter)];
tflite::MicroInterpreter* interpreter;

midge_status StatusOf(TfLiteStatus status) {
  midge_status result = {};
  result.code = status == kTfLiteOk ? MIDGE_OK : MIDGE_MISUSE;
  return result;
}

}  // namespace

size_t ArenaBytes() {
  alignas(16) static uint8_t trial_arena[4096];
  SetUp({trial_arena, sizeof trial_arena}, false);
  return interpreter->arena_used_bytes();
}

midge_status SetUp(midge_span arena, bool checked) {
  static TFLMRegistration culprit, keeper;
  culprit = tflite::micro::RegisterOp(nullptr, PrepareCulprit, InvokeCulprit);
  keeper = tflite::micro::RegisterOp(InitKeeper, nullptr, InvokeKeeper);
  auto* resolver = new (resolver_room) Resolver;
  resolver->AddNeg();
  resolver->AddCustom("Culprit", &culprit);
  resolver->AddCustom("Keeper", &keeper);
  interpreter = new (interpreter_room) tflite::MicroInterpreter(
      tflite::GetModel(model_file), *resolver, static_cast<uint8_t*>(arena.start), arena.bytes);
  if (checked) interpreter->EnableChecks();
  return StatusOf(interpreter->AllocateTensors());
}

midge_status Attach(midge_monitor* monitor) { return interpreter->Attach(monitor); }
midge_model Get() { return interpreter->AsModel(); }
midge_status Invoke() { return StatusOf(interpreter->Invoke()); }

void DescribeDamage(char* text, size_t size) {
  midge_describe_damage(interpreter->handle(), text, size);
}

}  // namespace zoo::model
