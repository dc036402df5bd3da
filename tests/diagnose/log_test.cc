#include "midge/log.h"

#include <gtest/gtest.h>

#include <cstring>
#include <string>
#include <thread>
#include <vector>

#include "diagnose/log_format.h"

namespace {

using midge::log_ring::Entry;
using midge::log_ring::Header;

class Log : public testing::Test {
 protected:
  Log() {
    std::memset(memory_, 0xA5, sizeof memory_);
    Boot();
  }

  void Boot(uint32_t (*clock)() = nullptr) {
    EXPECT_EQ(midge_log_open(&log_, memory_, sizeof memory_, clock), 4U);
  }
  void Write(const char* text, int32_t value = 0) { midge_log_write(&log_, text, value); }
  std::string Drain() {
    std::string text;
    midge_log_drain(
        &log_, [](void* to, const char* line) { *static_cast<std::string*>(to) += line; }, &text);
    return text;
  }

  Header& header() { return *reinterpret_cast<Header*>(memory_); }
  Entry& entry(size_t index) { return reinterpret_cast<Entry*>(&header() + 1)[index]; }

  uint32_t memory_[MIDGE_LOG_WORDS(5)];
  midge_log log_;
};

TEST_F(Log, GivesEachEntryOnceAndOnOneLine) {
  EXPECT_EQ(Drain(), "");
  Boot([] { return UINT32_MAX; });
  Write("0123456789012345678901234567890123456789", INT32_MIN);
  Write("two\nlines", 7);
  EXPECT_EQ(Drain(),
            "#0 @4294967295 01234567890123456789012345678901 -2147483648\n"
            "#1 @4294967295 two lines 7\n");
  EXPECT_EQ(Drain(), "");
}

TEST_F(Log, KeepsTheNewestAndCountsTheRest) {
  for (int i = 0; i < 7; ++i) Write("x", i);
  Boot();
  EXPECT_EQ(Drain(), "# lost 3\n#3 x 3\n#4 x 4\n#5 x 5\n#6 x 6\n");
}

TEST_F(Log, WaitsForAnInterruptedWriterButNotAfterAReset) {
  Write("first");
  ++header().written;
  Write("from the interrupt");
  EXPECT_EQ(Drain(), "#0 first 0\n");
  Boot();
  EXPECT_EQ(Drain(), "# lost 1\n#2 from the interrupt 0\n");
}

TEST_F(Log, DropsAnEntryThatWasDamaged) {
  for (int i = 0; i < 3; ++i) Write("x", i);
  entry(1).text[5] ^= 1;
  EXPECT_EQ(Drain(), "#0 x 0\n# lost 1\n#2 x 2\n");
}

TEST_F(Log, GoesOnWhenItsCountersWrapOrAreDamaged) {
  header().written = header().drained = UINT32_MAX;
  Boot();
  Write("a");
  Write("b");
  EXPECT_EQ(Drain(), "#4294967295 a 0\n#0 b 0\n");
  header().written = 1000000;
  Boot();
  Write("c");
  EXPECT_EQ(Drain(), "# lost 999999\n#1000000 c 0\n");
}

TEST_F(Log, DropsAllWhileItIsNotOpen) {
  EXPECT_EQ(midge_log_open(&log_, memory_, 4 * MIDGE_LOG_WORDS(1) - 1, nullptr), 0U);
  Write("x");
  EXPECT_EQ(Drain(), "");
}

TEST(SharedLog, LosesNothingThatSeveralThreadsWriteAtOnce) {
  constexpr size_t kThreads = 4, kEach = 1 << 14;
  std::vector<uint32_t> memory(MIDGE_LOG_WORDS(kThreads * kEach));
  midge_log log;
  midge_log_open(&log, memory.data(), 4 * memory.size(), nullptr);
  std::vector<std::thread> writers(kThreads);
  for (std::thread& writer : writers) {
    writer = std::thread([&] {
      for (size_t i = 0; i < kEach; ++i) midge_log_write(&log, "x", 0);
    });
  }
  const auto drain = [&] {
    return midge_log_drain(
        &log, [](void*, const char* line) { ASSERT_NE(line[1], ' '); }, nullptr);
  };
  size_t given = 0;
  for (std::thread& writer : writers) {
    given += drain();
    writer.join();
  }
  EXPECT_EQ(given + drain(), kThreads * kEach);
}

// The emulator has no ITM, so memory stands in for its registers.
TEST(Itm, WritesOnlyToAPortThatIsOn) {
  alignas(4096) static uint32_t itm[1024];
  constexpr size_t kPort = 5, kEnable = 0xE00 / 4, kControl = 0xE80 / 4;
  const auto last_written = [&](uint32_t control, uint32_t enable) {
    itm[kControl] = control;
    itm[kEnable] = enable;
    itm[kPort] = 1;
    midge_itm_sink(&itm[kPort], "ok\n");
    return itm[kPort];
  };
  EXPECT_EQ(last_written(1, 1 << kPort), uint32_t{'\n'});
  EXPECT_EQ(last_written(0, 1 << kPort), 1U);
  EXPECT_EQ(last_written(1, ~(1U << kPort)), 1U);
}

}  // namespace
