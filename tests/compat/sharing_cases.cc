// What a MicroInterpreter does when tasks share it.
#include "fixture.h"
#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"

namespace {

using testing::Each;

TEST_F(Tflm, ACallDuringARunIsBusy) {
  MicroInterpreter interpreter(ModelOf("chain"), all, arena, kSize);
  midge_run run = {};
  EXPECT_EQ(interpreter.InvokeFor(run, 0).code, MIDGE_MISUSE);
  ASSERT_OK(interpreter.AllocateTensors());
  std::fill_n(interpreter.input(0)->data.f, 4, 3.0F);
  ASSERT_EQ(interpreter.InvokeFor(run, 0).code, MIDGE_PAUSED);
  EXPECT_EQ(interpreter.Invoke(), kTfLiteBusy);
  EXPECT_EQ(interpreter.Reset(), kTfLiteBusy);
  EXPECT_EQ(interpreter.ResetVariableTensors(), kTfLiteBusy);
  EXPECT_THAT(log, HasSubstr("is inside this interpreter"));
  ASSERT_OK(interpreter.AllocateTensors());
  const midge_model model = interpreter.AsModel();
  ASSERT_EQ(model.calls->invoke_for(model.instance, &run, MIDGE_NO_BUDGET).code, MIDGE_OK);
  EXPECT_THAT(Floats(interpreter.output(0)), Each(-6));
}

TEST_F(Tflm, AResolverIsReadOnlyOnceInUse) {
  tflite::MicroMutableOpResolver<4> resolver;
  MicroInterpreter first(ModelOf("negate"), resolver, arena, kSize / 2);
  EXPECT_EQ(first.AllocateTensors(), kTfLiteError);
  ASSERT_OK(resolver.AddNeg());
  ASSERT_OK(first.AllocateTensors());
  EXPECT_EQ(resolver.AddAdd(), kTfLiteError);
  EXPECT_THAT(log, HasSubstr("Couldn't register ADD: an interpreter uses the resolver"));
  MicroInterpreter second(ModelOf("negate"), resolver, arena + kSize / 2, kSize / 2);
  ASSERT_OK(second.AllocateTensors());
}

TEST_F(Tflm, ActivationsGoToRegions) {
  alignas(16) uint8_t fast[2048], slow[2048];
  const midge_span regions[] = {{fast, sizeof fast}, {slow, sizeof slow}};
  MicroInterpreter interpreter(ModelOf("negate"), all, arena, 1024);
  ASSERT_OK(interpreter.SetRegions(regions, 2));
  ASSERT_OK(interpreter.AllocateTensors());
  EXPECT_THAT((std::vector<void*>{interpreter.input(0)->data.raw, interpreter.output(0)->data.raw}),
              ElementsAre(fast, slow));
  EXPECT_EQ(Step(interpreter, 2), std::vector<float>(512, -2));
  EXPECT_EQ(interpreter.SetRegions(regions, 1), kTfLiteError);
}

}  // namespace
