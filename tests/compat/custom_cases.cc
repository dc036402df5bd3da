// Operators of the application's own, in both APIs.
#include "fixture.h"
#include "midge/custom.hpp"
#include "tensorflow/lite/kernels/kernel_util.h"
#include "tensorflow/lite/micro/flatbuffer_utils.h"
#include "tensorflow/lite/micro/kernels/kernel_runner.h"
#include "tensorflow/lite/micro/kernels/kernel_util.h"
#include "tensorflow/lite/micro/test_helpers.h"

namespace {

namespace micro = tflite::micro;

std::string calls;

// "scale" is two of these, with the factors 2 and 3.
struct Scale {
  static void* Init(TfLiteContext* context, const char* options, size_t size) {
    calls += 'i';
    auto* self = static_cast<Scale*>(context->AllocatePersistentBuffer(context, sizeof(Scale)));
    const auto root = flexbuffers::GetRoot(reinterpret_cast<const uint8_t*>(options), size);
    if (self != nullptr) self->factor = root.AsMap()["factor"].AsFloat();
    return self;
  }
  static TfLiteStatus Prepare(TfLiteContext* context, TfLiteNode* node) {
    calls += 'p';
    const TfLiteTensor* input = tflite::GetInput(context, node, 0);
    TF_LITE_ENSURE(context, input != nullptr);
    TF_LITE_ENSURE_TYPES_EQ(context, input->type, kTfLiteFloat32);
    return context->RequestScratchBufferInArena(context, input->bytes,
                                                &static_cast<Scale*>(node->user_data)->scratch);
  }
  static TfLiteStatus Invoke(TfLiteContext* context, TfLiteNode* node) {
    calls += 'v';
    const auto& self = *static_cast<Scale*>(node->user_data);
    auto* scratch = static_cast<float*>(context->GetScratchBuffer(context, self.scratch));
    const TfLiteTensor* input = tflite::GetInput(context, node, 0);
    if (input->data.f[0] < 0) return input->data.f[0] < -1 ? kTfLiteError : kTfLiteAbort;
    const int64_t count = tflite::NumElements(input);
    for (int i = 0; i < count; ++i) scratch[i] = input->data.f[i] * self.factor;
    std::copy_n(scratch, count, micro::GetEvalOutput(context, node, 0)->data.f);
    return kTfLiteOk;
  }

  float factor;
  int scratch;
};

const TFLMRegistration kScale = micro::RegisterOp(
    Scale::Init, Scale::Prepare, Scale::Invoke, [](TfLiteContext*, void*) { calls += 'f'; },
    [](TfLiteContext*, void*) { calls += 'r'; });

TEST_F(Tflm, RunsTheLifeCycleInOrder) {
  calls.clear();
  all.AddCustom("Scale", &kScale);
  {
    MicroInterpreter interpreter(ModelOf("scale"), all, arena, kSize);
    ASSERT_OK(interpreter.AllocateTensors());
    EXPECT_THAT(Step(interpreter, 1), ElementsAre(6, 6, 6, 6));
    interpreter.Reset();
  }
  EXPECT_EQ(calls, "iipprrvvrrff");
}

TEST_F(Tflm, InAnyArenaEachInitIsFreedOnceAndTheReportedSizeIsTheLeast) {
  all.AddCustom("Scale", &kScale);
  for (size_t size = 0;; size += 8) {
    calls.clear();
    std::vector<uint8_t> exact(size);
    size_t used = 0;
    {
      MicroInterpreter interpreter(ModelOf("scale"), all, exact.data(), size);
      if (interpreter.AllocateTensors() == kTfLiteOk) used = interpreter.arena_used_bytes();
    }
    const auto times = [](char call) { return std::count(calls.begin(), calls.end(), call); };
    ASSERT_EQ(times('i'), times('f')) << size;
    ASSERT_LE(times('p'), 2) << size;
    ASSERT_LT(size, kSize);
    if (used == 0) continue;
    EXPECT_EQ(used, size);
    break;
  }
}

TEST_F(Tflm, AnAbortIsQuietAndAFailureIsNot) {
  all.AddCustom("Scale", &kScale);
  MicroInterpreter interpreter(ModelOf("scale"), all, arena, kSize);
  ASSERT_OK(interpreter.AllocateTensors());
  interpreter.input(0)->data.f[0] = -1;
  EXPECT_EQ(interpreter.Invoke(), kTfLiteAbort);
  EXPECT_EQ(log, "");
  interpreter.input(0)->data.f[0] = -2;
  EXPECT_EQ(interpreter.Invoke(), kTfLiteError);
  EXPECT_THAT(log, HasSubstr("Node Scale (number 0) failed to invoke with status 1"));
}

TEST_F(Tflm, ACancelAsksForAResetOnlyAfterACustomOperator) {
  all.AddCustom("Scale", &kScale);
  for (const std::string name : {"chain", "scale"}) {
    MicroInterpreter interpreter(ModelOf(name), all, arena, kSize);
    ASSERT_OK(interpreter.AllocateTensors());
    interpreter.input(0)->data.f[0] = 1;
    midge_run run = {};
    ASSERT_EQ(interpreter.InvokeFor(run, 0).code, MIDGE_PAUSED);
    EXPECT_EQ(interpreter.Cancel(run).detail, name == "scale" ? 1 : 0);
  }
}

TEST_F(Tflm, ReplacesARangeOfVersionsAndParsesTheirOptions) {
  const TFLMRegistration fill_with_alpha =
      micro::RegisterOp(nullptr, nullptr, [](TfLiteContext* context, TfLiteNode* node) {
        micro::GetEvalOutput(context, node, 0)->data.f[0] =
            static_cast<TfLiteLeakyReluParams*>(node->builtin_data)->alpha;
        return kTfLiteOk;
      });
  tflite::MicroMutableOpResolver<2> resolver;
  ASSERT_OK(resolver.AddLeakyRelu());
  ASSERT_OK(resolver.AddBuiltin(tflite::BuiltinOperator_LEAKY_RELU, fill_with_alpha, 2, 3));
  MicroInterpreter interpreter(ModelOf("two_versions"), resolver, arena, kSize);
  ASSERT_OK(interpreter.AllocateTensors());
  EXPECT_THAT(Step(interpreter, -8), ElementsAre(-2));
  EXPECT_THAT(Floats(interpreter.output(1)), ElementsAre(0.25));
}

TEST_F(Tflm, AnOperatorMayReshapeItsOutput) {
  const auto halve = [](TfLiteContext* context, TfLiteNode* node) {
    TfLiteTensor* output = tflite::GetOutput(context, node, 0);
    TF_LITE_ENSURE_STATUS(micro::CreateWritableTensorDimsWithCopy(
        context, output, micro::GetEvalOutput(context, node, 0)));
    output->dims->data[0] = tflite::GetInput(context, node, 0)->dims->data[0] / 2;
    return kTfLiteOk;
  };
  const TFLMRegistration registration =
      micro::RegisterOp(nullptr, halve, [](TfLiteContext*, TfLiteNode*) { return kTfLiteOk; });
  all.AddCustom("Scale", &registration);
  MicroInterpreter interpreter(ModelOf("scale"), all, arena, kSize);
  ASSERT_OK(interpreter.AllocateTensors());
  EXPECT_EQ(interpreter.output(0)->bytes, 4U);
}

TEST_F(Tflm, AnOperatorMayCallASubgraph) {
  const auto prepare = [](TfLiteContext* context, TfLiteNode*) {
    return tflite::GetMicroContext(context)->graph().NumSubgraphInputs(1) == 1 ? kTfLiteOk
                                                                               : kTfLiteError;
  };
  const auto thrice = [](TfLiteContext* context, TfLiteNode* node) {
    tflite::MicroGraph& graph = tflite::GetMicroContext(context)->graph();
    float value = micro::GetEvalInput(context, node, 0)->data.f[0];
    for (int i = 0; i < 3; ++i) {
      graph.GetSubgraphInput(1, 0)->data.f[0] = value;
      TF_LITE_ENSURE_STATUS(graph.InvokeSubgraph(1));
      value = graph.GetSubgraphOutput(1, 0)->data.f[0];
    }
    micro::GetEvalOutput(context, node, 0)->data.f[0] = value;
    return kTfLiteOk;
  };
  const TFLMRegistration registration = micro::RegisterOp(nullptr, prepare, thrice);
  all.AddCustom("Thrice", &registration);
  MicroInterpreter interpreter(ModelOf("caller"), all, arena, kSize);
  ASSERT_OK(interpreter.AllocateTensors());
  EXPECT_THAT(Step(interpreter, 1), ElementsAre(8));
}

TEST_F(Tflm, KernelRunnerNeedsNoModel) {
  const int shape[] = {1, 2};
  const int inputs[] = {1, 0};
  const int outputs[] = {1, 1};
  const float x[] = {1, 2};
  float y[2] = {};
  using namespace tflite::testing;
  TfLiteTensor tensors[] = {CreateTensor(x, IntArrayFromInts(shape)),
                            CreateTensor(y, IntArrayFromInts(shape))};
  micro::KernelRunner runner(kScale, tensors, 2, IntArrayFromInts(inputs),
                             IntArrayFromInts(outputs), nullptr);
  ASSERT_OK(runner.InitAndPrepare(FileOf("options").data(), FileOf("options").size()));
  ASSERT_OK(runner.Invoke());
  EXPECT_THAT(y, ElementsAre(1.5, 3));
}

TEST_F(Tflm, ReadsFlexBuffersWithinTheirBounds) {
  const std::vector<uint8_t> whole(FileOf("options").begin(), FileOf("options").end());
  const auto summary =
      [](const std::vector<uint8_t>& bytes) {
        const flexbuffers::Map map = flexbuffers::GetRoot(bytes.data(), bytes.size()).AsMap();
        return (std::ostringstream()
                << map["name"].AsString().c_str() << map["sizes"].AsVector()[1].AsInt32()
                << map["on"].AsBool() << map["absent"].IsNull()
                << tflite::FlexbufferWrapper(bytes.data(), bytes.size()).ElementAsFloat(0))
            .str();
      };
  EXPECT_EQ(summary(whole), "mel-300111.5");
  for (size_t bit = 0; bit < whole.size() * 8; ++bit) {
    std::vector<uint8_t> damaged = whole;
    damaged[bit / 8] ^= static_cast<uint8_t>(1 << bit % 8);
    summary(damaged);
  }
}

// Gives the running sum of its scaled inputs.
struct ScaledSum {
  static constexpr midge::OperatorId kId = midge::Named("Scale");

  bool Prepare(midge::Preparation& node) {
    factor = node.Float("factor", 1);
    node.ReserveState(node.input(0).bytes);
    return node.RequireSameShape(0, 0);
  }
  bool Invoke(midge::Input<float> x, midge::State<float> sum, midge::Output<float> y) const {
    for (size_t i = 0; i < y.size(); ++i) y[i] = sum[i] += x[i] * factor;
    return x[0] >= 0;
  }

  float factor;
};

struct ForIntegers {
  static constexpr midge::OperatorId kId = midge::Named("Scale");
  void Invoke(midge::Input<int32_t> /*x*/, midge::Output<int32_t> /*y*/) const {}
};

TEST_F(Tflm, MidgesOwnOperatorsAreStructs) {
  const std::string& model = FileOf("scale");
  const midge::Operator* const operators[] = {midge::OperatorOf<ScaledSum>()};
  midge::Interpreter interpreter;
  ASSERT_TRUE(interpreter.Setup(model.data(), model.size(), operators, arena, kSize).ok());
  const auto step = [&](float value) {
    std::fill_n(interpreter.input(0).as<float>(), 4, value);
    return interpreter.Invoke().ok() ? interpreter.output(0).as<float>()[3] : -1;
  };
  EXPECT_EQ(step(1), 6);
  EXPECT_EQ(step(1), 18);
  ASSERT_TRUE(interpreter.Reset().ok());
  EXPECT_EQ(step(1), 6);
  EXPECT_EQ(step(-1), -1);

  const midge::Operator* const wrong[] = {midge::OperatorOf<ForIntegers>()};
  char text[200];
  interpreter.Describe(interpreter.Setup(model.data(), model.size(), wrong, arena, kSize), text,
                       200);
  EXPECT_THAT(text, HasSubstr("is float32, but this operator needs int32"));
}

}  // namespace
