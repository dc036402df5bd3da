// Checked mode behind TFLM's API.
#include <functional>

#include "fixture.h"
#include "midge/checked.h"
#include "tensorflow/lite/micro/kernels/kernel_util.h"

namespace {

namespace micro = tflite::micro;

// Where AddressSanitizer does not look, as on a device.
__attribute__((no_sanitize("address"))) void Overwrite(void* start, size_t bytes) {
  for (size_t i = 0; i < bytes; ++i) static_cast<volatile uint8_t*>(start)[i] = 0x11;
}

// "scale" is two of these. The second one has the fault.
struct Copier {
  static void* Init(TfLiteContext* context, const char* /*options*/, size_t /*size*/) {
    auto* self = static_cast<Copier*>(context->AllocatePersistentBuffer(context, sizeof(Copier)));
    if (self != nullptr) *(made.emplace_back(self)) = {};
    return self;
  }
  static TfLiteStatus Prepare(TfLiteContext* context, TfLiteNode* node) {
    return context->RequestScratchBufferInArena(context, 10,
                                                &static_cast<Copier*>(node->user_data)->scratch);
  }
  static TfLiteStatus Invoke(TfLiteContext* context, TfLiteNode* node) {
    auto* self = static_cast<Copier*>(node->user_data);
    float* output = micro::GetEvalOutput(context, node, 0)->data.f;
    std::copy_n(micro::GetEvalInput(context, node, 0)->data.f, 4, output);
    output[0] += static_cast<float>(++self->calls);
    if (self == made.back() && fault) {
      fault(static_cast<uint8_t*>(context->GetScratchBuffer(context, self->scratch)));
    }
    return kTfLiteOk;
  }
  static void Reset(TfLiteContext* /*context*/, void* self) {
    static_cast<Copier*>(self)->calls = 0;
  }

  static inline std::vector<Copier*> made;
  static inline std::function<void(uint8_t* scratch)> fault;
  int scratch;
  int calls;
};

const TFLMRegistration kCopier =
    micro::RegisterOp(Copier::Init, Copier::Prepare, Copier::Invoke, nullptr, Copier::Reset);

class TflmChecked : public Tflm {
 protected:
  TflmChecked() {
    Copier::made.clear();
    Copier::fault = nullptr;
    all.AddCustom("Scale", &kCopier);
  }

  void Allocate(MicroInterpreter& interpreter) {
    ASSERT_OK(interpreter.EnableChecks());
    ASSERT_OK(interpreter.AllocateTensors());
  }

  // The log of an invoke that must fail.
  std::string ReportAfter(const std::function<void(MicroInterpreter&)>& mistake) {
    MicroInterpreter interpreter(ModelOf("scale"), all, arena, kSize);
    Allocate(interpreter);
    EXPECT_THAT(Step(interpreter, 1), ElementsAre(3, 1, 1, 1));
    mistake(interpreter);
    log.clear();
    EXPECT_EQ(interpreter.Invoke(), kTfLiteError);
    Copier::fault = nullptr;
    return log;
  }
  std::string ReportOf(const std::function<void(uint8_t*)>& fault) {
    return ReportAfter([&](MicroInterpreter&) { Copier::fault = fault; });
  }
};

TEST_F(TflmChecked, AnOperatorMayWriteItsOwnPersistentData) {
  MicroInterpreter interpreter(ModelOf("scale"), all, arena, kSize);
  Allocate(interpreter);
  EXPECT_THAT(Step(interpreter, 1), ElementsAre(3, 1, 1, 1));
  EXPECT_THAT(Step(interpreter, 1), ElementsAre(5, 1, 1, 1));
  EXPECT_EQ(midge_find_unwritten(interpreter.handle()).code, MIDGE_OK);
  EXPECT_THAT(Step(interpreter, 1), ElementsAre(3, 1, 1, 1));
  EXPECT_EQ(log, "");
  EXPECT_EQ(interpreter.EnableChecks(), kTfLiteError);
  EXPECT_THAT(log, HasSubstr("must come before AllocateTensors"));
}

TEST_F(TflmChecked, TheReportedSizeIsTheLeast) {
  for (size_t size = 0;; size += 8) {
    ASSERT_LT(size, kSize);
    std::vector<uint8_t> exact(size);
    MicroInterpreter interpreter(ModelOf("scale"), all, exact.data(), size);
    ASSERT_OK(interpreter.EnableChecks());
    if (interpreter.AllocateTensors() != kTfLiteOk) continue;
    EXPECT_EQ(interpreter.arena_used_bytes(), size);
    EXPECT_THAT(Step(interpreter, 1), ElementsAre(3, 1, 1, 1));
    break;
  }
}

TEST_F(TflmChecked, NamesTheOperatorThatOverrunsOrStrays) {
  const std::string culprit = "Invoke() failed: node 1 (custom \"Scale\") ";
  EXPECT_THAT(ReportOf([](uint8_t* scratch) { Overwrite(scratch, 34); }),
              HasSubstr(culprit + "wrote 24 bytes past its scratch buffer."));
  EXPECT_THAT(ReportOf([](uint8_t*) { Overwrite(Copier::made.back() + 1, 3); }),
              HasSubstr(culprit + "wrote 3 bytes past its persistent data."));
  EXPECT_THAT(ReportOf([](uint8_t*) { Overwrite(&Copier::made.end()[-2]->calls, 1); }),
              HasSubstr(culprit + "changed the persistent data of node 0."));
}

TEST_F(TflmChecked, CatchesEachAlteredFieldOfATensor) {
  alignas(16) static float mine[5];
  static int dims[] = {1, 2};
  const std::pair<const char*, std::function<void(TfLiteTensor&)>> mistakes[] = {
      {"altered the dims",
       [](TfLiteTensor& t) { t.dims = reinterpret_cast<TfLiteIntArray*>(dims); }},
      {"altered the type", [](TfLiteTensor& t) { t.type = kTfLiteInt8; }},
      {"altered the bytes", [](TfLiteTensor& t) { t.bytes = 4; }},
      {"altered the data", [](TfLiteTensor& t) { t.data.f = mine; }},
      {"set a misaligned address as the data", [](TfLiteTensor& t) { ++t.data.raw; }}};
  for (const auto& mistake : mistakes) {
    const std::string words = std::string("the application ") + mistake.first;
    EXPECT_THAT(ReportAfter([&](MicroInterpreter& it) { mistake.second(*it.input(0)); }),
                HasSubstr(words + " of input 0."));
    EXPECT_THAT(ReportAfter([&](MicroInterpreter& it) { mistake.second(*it.output(0)); }),
                HasSubstr(words + " of output 0."));
  }
  EXPECT_THAT(ReportAfter([](MicroInterpreter& it) { Overwrite(it.input(0)->data.raw, 18); }),
              HasSubstr("the application wrote 2 bytes past input 0"));
}

TEST_F(TflmChecked, VariablesOfflinePlansAndPreservedTensorsRaiseNoAlarm) {
  for (const char* name : {"sum", "offline", "chain", "compressed"}) {
    for (const bool preserve : {false, true}) {
      std::vector<float> results[2];
      for (const bool checked : {false, true}) {
        MicroInterpreter interpreter(ModelOf(name), all, arena, kSize, nullptr, nullptr, preserve);
        ASSERT_TRUE(!checked || interpreter.EnableChecks() == kTfLiteOk);
        ASSERT_OK(interpreter.AllocateTensors());
        Step(interpreter, 1);
        ASSERT_OK(interpreter.ResetVariableTensors());
        ASSERT_TRUE(!preserve || interpreter.GetTensor(0)->data.f[0] == 1);
        results[checked] = Step(interpreter, 2);
      }
      EXPECT_FALSE(results[1].empty()) << name << log;
      EXPECT_EQ(results[0], results[1]) << name;
    }
  }
}

TEST_F(TflmChecked, InterpretersMayShareAnAllocator) {
  tflite::MicroAllocator* allocator = tflite::MicroAllocator::Create(arena, kSize);
  MicroInterpreter small(ModelOf("sum"), all, allocator);
  MicroInterpreter large(ModelOf("negate"), all, allocator);
  Allocate(small);
  Allocate(large);
  for (const float total : {1.0F, 2.0F}) {
    EXPECT_THAT(Step(small, 1), ElementsAre(total, total)) << log;
    EXPECT_THAT(Step(large, 3), AllOf(testing::SizeIs(512), testing::Each(-3))) << log;
  }
}

TEST_F(TflmChecked, AnOperatorMayCallASubgraph) {
  const auto prepare = [](TfLiteContext* context, TfLiteNode*) {
    tflite::GetMicroContext(context)->graph().NumSubgraphInputs(1);
    return kTfLiteOk;
  };
  const auto call = [](TfLiteContext* context, TfLiteNode* node) {
    tflite::MicroGraph& graph = tflite::GetMicroContext(context)->graph();
    graph.GetSubgraphInput(1, 0)->data.f[0] = micro::GetEvalInput(context, node, 0)->data.f[0];
    TF_LITE_ENSURE_STATUS(graph.InvokeSubgraph(1));
    micro::GetEvalOutput(context, node, 0)->data.f[0] = graph.GetSubgraphOutput(1, 0)->data.f[0];
    return kTfLiteOk;
  };
  const TFLMRegistration registration = micro::RegisterOp(nullptr, prepare, call);
  all.AddCustom("Thrice", &registration);
  MicroInterpreter interpreter(ModelOf("caller"), all, arena, kSize);
  Allocate(interpreter);
  EXPECT_THAT(Step(interpreter, 4), ElementsAre(8)) << log;
  EXPECT_EQ(midge_find_unwritten(interpreter.handle()).code, MIDGE_OK);
}

TEST_F(TflmChecked, TheSanitizerGuardsPersistentData) {
  MicroInterpreter interpreter(ModelOf("scale"), all, arena, kSize);
  Allocate(interpreter);
  Copier::fault = [](uint8_t*) { Copier::made[0]->calls = 7; };
  EXPECT_DEATH(Step(interpreter, 1), "use-after-poison");
}

}  // namespace
