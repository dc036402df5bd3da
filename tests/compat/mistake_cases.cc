// Each classic mistake gets a message that names it.
#include "fixture.h"

namespace {

TEST_F(Tflm, AFullResolverSaysWhatSizeItNeeds) {
  tflite::MicroMutableOpResolver<1> resolver;
  resolver.AddAdd();
  resolver.AddReshape();
  resolver.AddNeg();
  log.clear();
  EXPECT_EQ(MicroInterpreter(ModelOf("chain"), resolver, arena, kSize).AllocateTensors(),
            kTfLiteError);
  EXPECT_THAT(log, AllOf(HasSubstr("resolver was full"), HasSubstr("MicroMutableOpResolver<3>")));
}

TEST_F(Tflm, AnOperatorAddedTwice) {
  tflite::MicroMutableOpResolver<2> resolver;
  ASSERT_OK(resolver.AddConv2D());
  EXPECT_EQ(resolver.AddConv2D(tflite::Register_CONV_2D_INT8()), kTfLiteError);
  EXPECT_THAT(log, HasSubstr("CONV_2D was added twice"));
  EXPECT_EQ(resolver.GetRegistrationLength(), 1U);
}

TEST_F(Tflm, ARegistrationWithNoInvoke) {
  const TFLMRegistration empty = {};
  EXPECT_EQ(all.AddCustom("Scale", &empty), kTfLiteError);
  EXPECT_THAT(log, HasSubstr("Scale has no invoke"));
  log.clear();
  EXPECT_EQ(MicroInterpreter(ModelOf("scale"), all, arena, kSize).AllocateTensors(), kTfLiteError);
  EXPECT_THAT(log, AllOf(HasSubstr("AddCustom(\"Scale\""), HasSubstr("no invoke")));
}

TEST_F(Tflm, MissingOperatorsAreAllListed) {
  tflite::MicroMutableOpResolver<3> resolver;
  resolver.AddReshape();
  EXPECT_EQ(MicroInterpreter(ModelOf("chain"), resolver, arena, kSize).AllocateTensors(),
            kTfLiteError);
  EXPECT_THAT(log, AllOf(HasSubstr("Didn't find op for builtin opcode 'ADD'"),
                         HasSubstr("resolver.AddAdd();"), HasSubstr("resolver.AddNeg();"),
                         Not(HasSubstr("AddReshape"))));
}

TEST_F(Tflm, ANarrowRegistrationOfTheWrongType) {
  all.AddAdd(tflite::Register_ADD_INT8());
  EXPECT_EQ(MicroInterpreter(ModelOf("chain"), all, arena, kSize).AllocateTensors(), kTfLiteError);
  EXPECT_THAT(log, AllOf(HasSubstr("float32"), HasSubstr("resolver.AddAdd(); with no argument")));
}

TEST_F(Tflm, AFailedAllocationIsSafeAndGivesTheSizeToRetryWith) {
  {
    MicroInterpreter cramped(ModelOf("negate"), all, arena, 2000);
    EXPECT_EQ(cramped.AllocateTensors(), kTfLiteError);
    EXPECT_EQ(cramped.initialization_status(), kTfLiteError);
    EXPECT_EQ(cramped.Invoke(), kTfLiteError);
    EXPECT_EQ(cramped.input(0), nullptr);
    EXPECT_THAT(log, AllOf(HasSubstr("Invoke() called after initialization failed"),
                           HasSubstr("because AllocateTensors() failed")));
  }
  const std::string lead = "has 2000 bytes, but the model needs ";
  ASSERT_THAT(log, HasSubstr(lead));
  const size_t needed = std::stoul(log.substr(log.find(lead) + lead.size()));
  MicroInterpreter retry(ModelOf("negate"), all, arena, needed);
  ASSERT_OK(retry.AllocateTensors());
  EXPECT_EQ(retry.arena_used_bytes(), needed);
}

TEST_F(Tflm, AFailureLeavesASharedAllocatorAsItWas) {
  auto* allocator = tflite::MicroAllocator::Create(arena, 2000);
  const size_t before = allocator->used_bytes();
  EXPECT_EQ(MicroInterpreter(ModelOf("negate"), all, allocator).AllocateTensors(), kTfLiteError);
  EXPECT_EQ(allocator->used_bytes(), before);
  EXPECT_EQ(
      MicroInterpreter(ModelOf("negate"), all, tflite::MicroAllocator::Create(arena, 8)).Invoke(),
      kTfLiteError);
  EXPECT_THAT(log, HasSubstr("allocator is null"));
}

TEST_F(Tflm, TwoLiveInterpretersOnOneBuffer) {
  MicroInterpreter(ModelOf("sum"), all, arena, kSize).AllocateTensors();
  MicroInterpreter first(ModelOf("chain"), all, arena, kSize);
  ASSERT_OK(first.AllocateTensors());
  EXPECT_EQ(log, "");
  MicroInterpreter second(ModelOf("negate"), all, arena, kSize);
  ASSERT_OK(second.AllocateTensors());
  EXPECT_THAT(log, HasSubstr("two live interpreters"));
  log.clear();
  EXPECT_EQ(first.Invoke(), kTfLiteError);
  EXPECT_THAT(log, AllOf(HasSubstr("two live interpreters"), HasSubstr("MicroAllocator::Create")));
  EXPECT_EQ(Step(second, 1)[0], -1);
}

TEST_F(Tflm, AMisalignedModel) {
  const std::string shifted = "x" + FileOf("chain");
  const tflite::Model* model = tflite::GetModel(shifted.data() + 1);
  EXPECT_EQ(model->version(), 3U);
  EXPECT_EQ(MicroInterpreter(model, all, arena, kSize).AllocateTensors(), kTfLiteError);
  EXPECT_THAT(log, HasSubstr("alignas"));
}

}  // namespace
