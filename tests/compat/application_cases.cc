// The API as applications use it.
#include <cmath>

#include "fixture.h"
#include "tensorflow/lite/micro/micro_error_reporter.h"
#include "tensorflow/lite/micro/micro_profiler.h"
#include "tensorflow/lite/micro/recording_micro_interpreter.h"

namespace {

using tflite::MicroAllocator;
using Type = tflite::RecordedAllocationType;

// "chain" computes -(2x) through ADD, RESHAPE and NEG. "sum" adds up its inputs in a variable.

TEST_F(Tflm, DescribesItsTensors) {
  MicroInterpreter interpreter(ModelOf("quantized"), all, arena + 3, kSize - 3);
  EXPECT_EQ(interpreter.inputs_size(), 1U);
  EXPECT_EQ(interpreter.outputs().Get(0), 1);
  ASSERT_OK(interpreter.AllocateTensors());
  const TfLiteTensor* input = interpreter.input(0);
  EXPECT_STREQ(TfLiteTypeGetName(input->type), "INT8");
  EXPECT_EQ(tflite::GetTensorShape(input), tflite::RuntimeShape({2, 3}));
  EXPECT_EQ(input->params.scale, 0.5F);
  const auto* affine = static_cast<TfLiteAffineQuantization*>(input->quantization.params);
  EXPECT_EQ(affine->zero_point->data[0], -7);
  EXPECT_EQ(interpreter.typed_input_tensor<float>(0), nullptr);
  EXPECT_EQ(interpreter.typed_output_tensor<float>(0), interpreter.tensor(1)->data.f);
  EXPECT_EQ(interpreter.input(1), nullptr);
  EXPECT_THAT(log, HasSubstr("Input index 1 out of range (length is 1)"));
}

TEST_F(Tflm, WalksTheSchema) {
  const tflite::Model* model = ModelOf("chain");
  EXPECT_EQ(model->version(), 3U);
  std::vector<std::string> names;
  for (const auto* node : *model->subgraphs()->Get(0)->operators()) {
    const auto* code = model->operator_codes()->Get(node->opcode_index());
    names.emplace_back(EnumNameBuiltinOperator(GetBuiltinCode(code)));
  }
  EXPECT_THAT(names, ElementsAre("ADD", "RESHAPE", "NEG"));
  const std::string name = ModelOf("offline")->metadata()->Get(0)->name()->str();
  EXPECT_EQ(name, "OfflineMemoryAllocation");
}

TEST_F(Tflm, WithALengthNoCutOrDamagedModelIsReadPastItsEnd) {
  const std::string& whole = FileOf("sum");
  const auto runs = [&](const std::vector<uint8_t>& bytes) {
    MicroInterpreter interpreter(tflite::GetModel(bytes.data(), bytes.size()), all, arena, kSize);
    return interpreter.Invoke() == kTfLiteOk;
  };
  for (size_t at = 0; at + 4 < whole.size(); ++at) {
    EXPECT_FALSE(runs({whole.data(), whole.data() + at})) << at;
    std::vector<uint8_t> damaged(whole.begin(), whole.end());
    damaged[at] ^= 0x44;
    runs(damaged);
  }
  EXPECT_TRUE(runs({whole.begin(), whole.end()}));
  EXPECT_THAT(log, HasSubstr("cut short"));
}

TEST_F(Tflm, AStepLeavesTheGraphInputThatItReads) {
  MicroInterpreter interpreter(ModelOf("negate"), all, arena, kSize);
  ASSERT_OK(interpreter.AllocateTensors());
  EXPECT_EQ(Step(interpreter, 3)[0], -3);
  ASSERT_OK(interpreter.Invoke());
  EXPECT_EQ(interpreter.output(0)->data.f[0], -3);
}

TEST_F(Tflm, ANewerVersionOnlyWarns) {
  MicroInterpreter interpreter(ModelOf("newer"), all, arena, kSize);
  ASSERT_OK(interpreter.AllocateTensors());
  EXPECT_THAT(log, HasSubstr("NEG version 99"));
  EXPECT_EQ(Step(interpreter, 3)[0], -3);
}

TEST_F(Tflm, FollowsAnOfflinePlan) {
  MicroInterpreter interpreter(ModelOf("offline"), all, arena, kSize);
  ASSERT_OK(interpreter.AllocateTensors());
  EXPECT_EQ(interpreter.input(0)->data.uint8, arena + 64);
  EXPECT_EQ(interpreter.output(0)->data.uint8, arena + 256);
  EXPECT_THAT(Step(interpreter, 3), ElementsAre(-6, -6, -6, -6));
}

TEST_F(Tflm, ChecksAnOfflinePlan) {
  for (const char* name : {"offline_outside", "offline_short", "offline_negative"}) {
    log.clear();
    EXPECT_EQ(MicroInterpreter(ModelOf(name), all, arena, kSize).AllocateTensors(), kTfLiteError);
    EXPECT_THAT(log, HasSubstr("OfflineMemoryAllocation")) << name;
  }
}

TEST_F(Tflm, PreservesAllTensors) {
  MicroInterpreter interpreter(ModelOf("chain"), all, arena, kSize, nullptr, nullptr, true);
  ASSERT_OK(interpreter.AllocateTensors());
  Step(interpreter, 3);
  EXPECT_EQ(interpreter.GetTensor(0)->data.f[3], 3);
  EXPECT_EQ(interpreter.GetTensor(1)->data.f[3], 6);
  EXPECT_EQ(interpreter.GetTensor(99), nullptr);
}

TEST_F(Tflm, SharesActivationsButNotState) {
  const auto used_by = [&](int count) {
    MicroAllocator* allocator = MicroAllocator::Create(arena, kSize);
    for (int i = 0; i < count; ++i)
      MicroInterpreter(ModelOf("negate"), all, allocator).AllocateTensors();
    return allocator->used_bytes();
  };
  EXPECT_LT(used_by(2) - used_by(1), 1024U);  // Its two tensors take 4,096 bytes.

  MicroAllocator* allocator = MicroAllocator::Create(arena, kSize);
  MicroInterpreter sum(ModelOf("sum"), all, allocator);
  MicroInterpreter negate(ModelOf("negate"), all, allocator);
  ASSERT_OK(sum.AllocateTensors());
  Step(sum, 1);
  ASSERT_OK(negate.AllocateTensors());
  EXPECT_EQ(Step(negate, 5)[511], -5);
  EXPECT_THAT(Step(sum, 2), ElementsAre(3, 3));
  EXPECT_EQ(log, "");
}

TEST_F(Tflm, KeepsActivationsInASecondArena) {
  alignas(16) uint8_t second[4096];
  MicroInterpreter cramped(ModelOf("negate"), all, MicroAllocator::Create(arena, 1024, second, 99));
  EXPECT_EQ(cramped.AllocateTensors(), kTfLiteError);
  EXPECT_THAT(log, HasSubstr("has 99 bytes, but the model needs 4096"));
  MicroInterpreter fits(ModelOf("negate"), all, MicroAllocator::Create(arena, 1024, second, 4096));
  ASSERT_OK(fits.AllocateTensors());
  EXPECT_EQ(Step(fits, 5)[511], -5);
}

TEST_F(Tflm, ResetsResourceVariables) {
  uint8_t small[256];
  auto* variables = tflite::MicroResourceVariables::Create(MicroAllocator::Create(small, 256), 20);
  MicroInterpreter interpreter(ModelOf("sum"), all, arena, kSize, variables);
  ASSERT_OK(interpreter.AllocateTensors());
  Step(interpreter, 1);
  EXPECT_EQ(Step(interpreter, 1)[0], 2);
  ASSERT_OK(variables->ResetAll());
  EXPECT_EQ(Step(interpreter, 1)[0], 1);
  ASSERT_OK(interpreter.Reset());
  EXPECT_EQ(Step(interpreter, 4)[0], 4);
}

TEST_F(Tflm, ResetsOneVariableTensorToItsZeroPoint) {
  MicroInterpreter interpreter(ModelOf("variable"), all, arena, kSize);
  ASSERT_OK(interpreter.AllocateTensors());
  interpreter.input(0)->data.int8[0] = 50;
  ASSERT_OK(interpreter.ResetVariableTensor(0));
  EXPECT_EQ(interpreter.input(0)->data.int8[0], -7);
  EXPECT_EQ(interpreter.ResetVariableTensor(1), kTfLiteError);
}

TEST_F(Tflm, ExpandsWeightsInTheGivenRegion) {
  alignas(16) float region[4] = {};
  const tflite::MicroContext::AlternateMemoryRegion regions[] = {
      {arena + kSize - 4, 4}, {reinterpret_cast<uint8_t*>(region), sizeof region}};
  MicroInterpreter interpreter(ModelOf("compressed"), all, arena, kSize - 4);
  ASSERT_OK(interpreter.SetDecompressionMemory(regions, 2));
  ASSERT_OK(interpreter.AllocateTensors());
  EXPECT_THAT(Step(interpreter, 1), ElementsAre(8, 6, 8, 6));
  EXPECT_THAT(region, ElementsAre(7, 5, 7, 5));
  EXPECT_EQ(interpreter.SetDecompressionMemory(regions, 2), kTfLiteError);
}

TEST_F(Tflm, ProfilesEachOperatorOnce) {
  static tflite::MicroProfiler profiler;
  MicroInterpreter interpreter(ModelOf("chain"), all, arena, kSize, nullptr, &profiler);
  ASSERT_OK(interpreter.Invoke());
  profiler.LogCsv();
  EXPECT_THAT(log, AllOf(HasSubstr("0,ADD,"), HasSubstr("1,RESHAPE,"), HasSubstr("2,NEG,"),
                         Not(HasSubstr("\n3,"))));
  for (int i = 0; i < 4096; ++i) tflite::ScopedMicroProfiler block("block", &profiler);
  profiler.LogTicksPerTagCsv();
  EXPECT_THAT(log, HasSubstr("3 later events were dropped"));
}

TEST_F(Tflm, RecordsEveryLastingByte) {
  tflite::RecordingMicroInterpreter interpreter(ModelOf("sum"), all, arena, kSize);
  ASSERT_OK(interpreter.AllocateTensors());
  const auto& allocator = interpreter.GetMicroAllocator();
  size_t recorded = 2 * sizeof(void*);  // The mark that shows whose arena it is.
  for (int type = 0; type <= static_cast<int>(Type::kOpData); ++type) {
    recorded += allocator.GetRecordedAllocation(static_cast<Type>(type)).used_bytes;
  }
  EXPECT_EQ(recorded, allocator.GetSimpleMemoryAllocator()->GetPersistentUsedBytes());
  EXPECT_EQ(allocator.GetRecordedAllocation(Type::kTfLiteTensorVariableBufferData).used_bytes, 16U);
  allocator.PrintAllocations();
  EXPECT_THAT(log, HasSubstr("total " + std::to_string(interpreter.arena_used_bytes()) + " bytes"));
}

TEST_F(Tflm, TakesTheOlderSpellings) {
  struct Reporter : tflite::ErrorReporter {
    int Report(const char* /*format*/, va_list /*arguments*/) override { return ++reports; }
    int reports = 0;
  } reporter;
  tflite::MicroMutableOpResolver resolver;
  resolver.AddBuiltin(tflite::BuiltinOperator_NEG, tflite::ops::micro::Register_NEG(), 1, 2);
  MicroInterpreter interpreter(ModelOf("negate"), resolver, arena, kSize, &reporter);
  ASSERT_OK(interpreter.AllocateTensors());
  EXPECT_EQ(Step(interpreter, 3)[0], -3);
  interpreter.output(5);
  EXPECT_EQ(reporter.reports, 1);
}

TEST_F(Tflm, EveryBuiltInOperatorHasItsRegisterFunction) {
  int missing = 0;
  for (int code = 0; code <= tflite::BuiltinOperator_MAX; ++code) {
    const TFLMRegistration* own = all.FindOp(static_cast<tflite::BuiltinOperator>(code));
    if (own == nullptr) continue;
    const std::string name = EnumNameBuiltinOperator(static_cast<tflite::BuiltinOperator>(code));
    ++missing;
#define MIDGE_BY_VALUE(upper, op) missing -= name == #upper && own->midge == &midge_op_##op;
#define MIDGE_BY_POINTER(upper, op)
#include "tensorflow/lite/micro/kernels/midge_registrations.def"
    ASSERT_EQ(missing, 0) << name;
  }
}

template <typename... Arguments>
void ExpectAsPrintf(const char* format, Arguments... arguments) {
  char ours[200];
  char theirs[200];
  EXPECT_EQ(MicroSnprintf(ours, sizeof ours, format, arguments...),
            snprintf(theirs, sizeof theirs, format, arguments...));
  EXPECT_STREQ(ours, theirs);
}

TEST_F(Tflm, FormatsAsPrintfDoes) {
  ExpectAsPrintf("%d|%5d|%-5d|%05d|%+d|%.3d|%hhd|%lld", -1, 42, 42, -42, 7, 5, 300, LLONG_MIN);
  ExpectAsPrintf("%u|%#x|%08X|%o|%zu|%c|%%|%*s|%.2s", ~0U, 255, 0xBEEF, 8, size_t{9}, 'a', 4, "b",
                 "cde");
  for (const double real :
       {0.0, -0.5, 2.5, 0.99999, 1e-7, 123456.789, 9.9999999e9, double{INFINITY}}) {
    ExpectAsPrintf("%f|%.0f|%8.2f|%e|%g|%.3G", real, real, real, real, real, real);
  }
}

}  // namespace
