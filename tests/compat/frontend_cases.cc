#include "fixture.h"
#include "frontend_signal.h"

namespace {

TEST_F(Tflm, TheFrontEndGivesTflmsBits) {
  // What DigestOfFeatures gives with TFLM's own front end, on x86-64 with glibc.
  constexpr uint32_t kDigests[] = {1568058506U, 3229524279U, 2591507143U, 3053622823U,
                                   4281605781U, 3623954679U, 783259417U,  3084662971U,
                                   3818977445U, 2460198599U, 1120906313U, 4105391209U};
  int variant = 0;
  for (const uint32_t digest : kDigests) EXPECT_EQ(DigestOfFeatures(variant++), digest) << log;
}

TEST_F(Tflm, TheFrontEndChecksItsConfigurationAndItsMemory) {
  FrontendConfig config;
  FrontendFillConfigWithDefaults(&config);
  FrontendState state;
  EXPECT_EQ(FrontendPopulateState(&config, &state, 8000), 0);
  EXPECT_THAT(log, HasSubstr("half the sample rate"));
  const size_t bytes = MidgeFrontendBytes(&config, 16000);
  EXPECT_EQ(MidgeFrontendPopulateState(&config, &state, 16000, arena, bytes - 1), 0);
  EXPECT_EQ(MidgeFrontendPopulateState(&config, &state, 16000, arena, bytes), 1);
}

}  // namespace
