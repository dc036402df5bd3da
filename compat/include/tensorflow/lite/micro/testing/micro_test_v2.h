// Tests that run on a device, written as for GoogleTest.
#pragma once

#include "tensorflow/lite/micro/testing/midge_checks.h"

namespace testing {

class Test {
 public:
  void Run() {
    SetUp();
    if (!::micro_test::tally().fatal) TestBody();
    TearDown();
  }

 protected:
  ~Test() = default;
  virtual void SetUp() {}
  virtual void TearDown() {}
  virtual void TestBody() = 0;
};

}  // namespace testing

namespace micro_test {

struct Entry {
  static Entry*& First() {
    static Entry* first;
    return first;
  }

  Entry(const char* test_name, void (*function)()) : name(test_name), run(function) {
    Entry** link = &First();
    while (*link != nullptr) link = &(*link)->next;
    *link = this;
  }

  const char* name;
  void (*run)();
  Entry* next = nullptr;
};

inline TfLiteStatus RunAllTests() {
  for (const Entry* entry = Entry::First(); entry != nullptr; entry = entry->next) {
    BeginTest(entry->name);
    entry->run();
    EndTest();
  }
  return Summarize();
}

}  // namespace micro_test

#define MIDGE_TEST(Base, suite, name)                                                \
  struct suite##_##name final : Base {                                               \
    void TestBody() override;                                                        \
  };                                                                                 \
  static ::micro_test::Entry suite##_##name##_entry(#suite "." #name,                \
                                                    [] { suite##_##name().Run(); }); \
  void suite##_##name::TestBody()
#define TEST(suite, name) MIDGE_TEST(::testing::Test, suite, name)
#define TEST_F(fixture, name) MIDGE_TEST(fixture, fixture, name)

#define EXPECT_EQ(a, b) MIDGE_EXPECT((a) == (b))
#define EXPECT_NE(a, b) MIDGE_EXPECT((a) != (b))
#define EXPECT_GT(a, b) MIDGE_EXPECT((a) > (b))
#define EXPECT_LT(a, b) MIDGE_EXPECT((a) < (b))
#define EXPECT_GE(a, b) MIDGE_EXPECT((a) >= (b))
#define EXPECT_LE(a, b) MIDGE_EXPECT((a) <= (b))
#define EXPECT_TRUE(x) MIDGE_EXPECT(x)
#define EXPECT_FALSE(x) MIDGE_EXPECT(!(x))
#define EXPECT_NEAR(a, b, bound) MIDGE_EXPECT(::micro_test::Near(a, b, bound))
#define EXPECT_STREQ(a, b) MIDGE_EXPECT(strcmp(a, b) == 0)
#define EXPECT_STRNE(a, b) MIDGE_EXPECT(strcmp(a, b) != 0)
#define EXPECT_FLOAT_EQ(a, b) MIDGE_EXPECT(::micro_test::AlmostEqual(a, b))
#define EXPECT_NO_FATAL_FAILURE(statement) \
  MIDGE_EXPECT(([&] { statement; }(), !::micro_test::tally().fatal))

#define ASSERT_EQ(a, b) MIDGE_REQUIRE((a) == (b), return )
#define ASSERT_NE(a, b) MIDGE_REQUIRE((a) != (b), return )
#define ASSERT_GT(a, b) MIDGE_REQUIRE((a) > (b), return )
#define ASSERT_LT(a, b) MIDGE_REQUIRE((a) < (b), return )
#define ASSERT_GE(a, b) MIDGE_REQUIRE((a) >= (b), return )
#define ASSERT_LE(a, b) MIDGE_REQUIRE((a) <= (b), return )
#define ASSERT_TRUE(x) MIDGE_REQUIRE(x, return )
#define ASSERT_FALSE(x) MIDGE_REQUIRE(!(x), return )
#define ASSERT_NEAR(a, b, bound) MIDGE_REQUIRE(::micro_test::Near(a, b, bound), return )
#define ASSERT_STREQ(a, b) MIDGE_REQUIRE(strcmp(a, b) == 0, return )
#define ASSERT_STRNE(a, b) MIDGE_REQUIRE(strcmp(a, b) != 0, return )
#define ASSERT_FLOAT_EQ(a, b) MIDGE_REQUIRE(::micro_test::AlmostEqual(a, b), return )
#define ASSERT_NO_FATAL_FAILURE(statement) \
  MIDGE_REQUIRE(([&] { statement; }(), !::micro_test::tally().fatal), return )

#define ADD_FAILURE(message) ::micro_test::Check(false, false, message, __FILE__, __LINE__)
#define FAIL(message) \
  return static_cast<void>(::micro_test::Check(false, true, message, __FILE__, __LINE__))

#define RUN_ALL_TESTS() ::micro_test::RunAllTests()
#define TF_LITE_MICRO_TESTS_MAIN  \
  int main(int, char**) {         \
    ::tflite::InitializeTarget(); \
    return RUN_ALL_TESTS();       \
  }
