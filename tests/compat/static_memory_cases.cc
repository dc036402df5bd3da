// The library is built without this macro, and the two must still agree on every layout.
#define TF_LITE_STATIC_MEMORY

#include "fixture.h"

TEST_F(Tflm, TheApplicationAloneMayDefineStaticMemory) {
  tflite::MicroMutableOpResolver<7> resolver;
  resolver.AddDequantize();
  MicroInterpreter interpreter(ModelOf("quantized"), resolver, arena, kSize);
  ASSERT_OK(interpreter.AllocateTensors());
  TfLiteTensor* input = interpreter.input(0);
  EXPECT_EQ(input->bytes, 6U);
  EXPECT_EQ(input->params.zero_point, -7);
  input->data.int8[5] = 1;
  ASSERT_OK(interpreter.Invoke());
  EXPECT_EQ(interpreter.output(0)->data.f[5], 4);
}
