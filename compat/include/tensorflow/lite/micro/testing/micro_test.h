// Tests that run on a device, written as blocks of one main().
#pragma once

#include "tensorflow/lite/micro/testing/midge_checks.h"

#define TF_LITE_MICRO_TESTS_BEGIN \
  int main(int, char**) {         \
    ::tflite::InitializeTarget();
#define TF_LITE_MICRO_TESTS_END     \
  return ::micro_test::Summarize(); \
  }
#define TF_LITE_MICRO_TEST(name) \
  for (bool running = ::micro_test::BeginTest(#name); running; running = ::micro_test::EndTest())

#define TF_LITE_MICRO_EXPECT(x) MIDGE_EXPECT(x)
#define TF_LITE_MICRO_EXPECT_EQ(a, b) MIDGE_EXPECT((a) == (b))
#define TF_LITE_MICRO_EXPECT_NE(a, b) MIDGE_EXPECT((a) != (b))
#define TF_LITE_MICRO_EXPECT_GT(a, b) MIDGE_EXPECT((a) > (b))
#define TF_LITE_MICRO_EXPECT_LT(a, b) MIDGE_EXPECT((a) < (b))
#define TF_LITE_MICRO_EXPECT_GE(a, b) MIDGE_EXPECT((a) >= (b))
#define TF_LITE_MICRO_EXPECT_LE(a, b) MIDGE_EXPECT((a) <= (b))
#define TF_LITE_MICRO_EXPECT_TRUE(x) MIDGE_EXPECT(x)
#define TF_LITE_MICRO_EXPECT_FALSE(x) MIDGE_EXPECT(!(x))
#define TF_LITE_MICRO_EXPECT_NEAR(a, b, bound) MIDGE_EXPECT(::micro_test::Near(a, b, bound))
#define TF_LITE_MICRO_EXPECT_STRING_EQ(a, b) MIDGE_EXPECT(strcmp(a, b) == 0)

#define TF_LITE_MICRO_ASSERT(x) MIDGE_REQUIRE(x, continue)
#define TF_LITE_MICRO_ASSERT_EQ(a, b) MIDGE_REQUIRE((a) == (b), continue)
#define TF_LITE_MICRO_ASSERT_NE(a, b) MIDGE_REQUIRE((a) != (b), continue)
#define TF_LITE_MICRO_ASSERT_GT(a, b) MIDGE_REQUIRE((a) > (b), continue)
#define TF_LITE_MICRO_ASSERT_LT(a, b) MIDGE_REQUIRE((a) < (b), continue)
#define TF_LITE_MICRO_ASSERT_GE(a, b) MIDGE_REQUIRE((a) >= (b), continue)
#define TF_LITE_MICRO_ASSERT_LE(a, b) MIDGE_REQUIRE((a) <= (b), continue)
#define TF_LITE_MICRO_ASSERT_TRUE(x) MIDGE_REQUIRE(x, continue)
#define TF_LITE_MICRO_ASSERT_FALSE(x) MIDGE_REQUIRE(!(x), continue)
#define TF_LITE_MICRO_ASSERT_NEAR(a, b, bound) \
  MIDGE_REQUIRE(::micro_test::Near(a, b, bound), continue)
#define TF_LITE_MICRO_ASSERT_STRING_EQ(a, b) MIDGE_REQUIRE(strcmp(a, b) == 0, continue)

#define TF_LITE_MICRO_FAIL(message) ::micro_test::Check(false, false, message, __FILE__, __LINE__)
#define TF_LITE_MICRO_CHECK_FAIL() \
  if (::micro_test::tally().failing) return kTfLiteError
