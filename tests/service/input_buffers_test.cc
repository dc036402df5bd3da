#include "midge/input_buffers.h"

#include <gtest/gtest.h>

#include <array>
#include <functional>
#include <numeric>

namespace {

// Stands for an interrupt in the midst of a read.
std::function<void()> during_read;
constexpr midge_cache_hooks kInterrupting = {1, nullptr, nullptr, [](void*, size_t) {
                                               if (during_read) std::exchange(during_read, {})();
                                             }};

// The CPU sees `cached`, which changes only when a hook invalidates it; DMA writes `ram`.
alignas(32) uint8_t cached[256], ram[256];
std::string calls;

template <char kName>
void Hook(void* start, size_t bytes) {
  const auto offset = static_cast<size_t>(static_cast<uint8_t*>(start) - cached);
  ASSERT_TRUE(offset % 32 == 0 && bytes % 32 == 0 && offset + bytes <= sizeof cached);
  if (kName == 'r') memcpy(start, ram + offset, bytes);
  calls += kName;
}
constexpr midge_cache_hooks kCache = {32, Hook<'b'>, Hook<'a'>, Hook<'r'>};

void Dma(void* to, int value, size_t bytes) {
  memset(ram + (static_cast<uint8_t*>(to) - cached), value, bytes);
}

TEST(Frames, EveryOrderOfCallsGivesTheLatestFrameAndLeavesItAlone) {
  constexpr int kCalls = 14;
  for (uint32_t order = 0; order < 1U << kCalls; ++order) {
    uint64_t memory[4];
    midge_frames frames;
    midge_frames_init(&frames, memory, sizeof memory, 8, nullptr);
    midge_frame held = {};
    uint32_t committed = 0;
    bool writing = false;
    for (int call = 0; call < kCalls; ++call) {
      if ((order >> call & 1) != 0) {
        held = midge_frames_take(&frames);
        ASSERT_EQ(held.number, committed);
        ASSERT_EQ(held.data != nullptr, committed != 0);
      } else if ((writing = !writing)) {
        *static_cast<uint64_t*>(midge_frames_begin(&frames)) = committed + 1;
      } else {
        midge_frames_commit(&frames);
        ++committed;
      }
      ASSERT_TRUE(held.data == nullptr || *static_cast<const uint64_t*>(held.data) == held.number);
    }
  }
}

TEST(Frames, HooksKeepACacheCoherent) {
  midge_frames frames;
  ASSERT_EQ(midge_frames_init(&frames, cached, sizeof cached, 40, &kCache).code, MIDGE_OK);
  for (int value = 1; value < 10; ++value) {
    calls.clear();
    Dma(midge_frames_begin(&frames), value, 40);
    midge_frames_commit(&frames);
    midge_frames_commit(&frames);
    EXPECT_EQ(static_cast<const uint8_t*>(midge_frames_take(&frames).data)[39], value);
    EXPECT_EQ(calls, "bar");
  }
}

TEST(Frames, RefusesMemoryThatCannotServe) {
  midge_frames frames;
  EXPECT_EQ(midge_frames_init(&frames, cached, 255, 33, &kCache).needed, 256);
  EXPECT_EQ(midge_frames_init(&frames, cached + 8, 248, 8, &kCache).code, MIDGE_MISUSE);
  EXPECT_EQ(midge_frames_init(&frames, cached + 4, 248, 8, nullptr).code, MIDGE_MISUSE);
  EXPECT_EQ(midge_frames_init(&frames, cached, 256, SIZE_MAX, nullptr).code, MIDGE_MISUSE);
  EXPECT_EQ(midge_frames_begin(&frames), nullptr);
  EXPECT_EQ(midge_frames_take(&frames).data, nullptr);
}

class Window : public testing::Test {
 protected:
  static constexpr int kNone = -1;

  void Init(uint32_t hop) {
    const midge_window_config config = {ring, sizeof ring, sizeof(int), 4, hop, &kInterrupting};
    ASSERT_EQ(midge_window_init(&window, &config).code, MIDGE_OK);
  }

  void Push(size_t count) {
    std::vector<int> samples(count);
    std::iota(samples.begin(), samples.end(), pushed);
    pushed += static_cast<int>(count);
    midge_window_push(&window, samples.data(), count);
  }

  // The first sample of a window, whose others must follow it.
  int Read(bool (*read)(midge_window*, void*) = midge_window_next) {
    std::array<int, 4> got{};
    if (!read(&window, got.data())) return kNone;
    EXPECT_EQ(got, (std::array{got[0], got[0] + 1, got[0] + 2, got[0] + 3}));
    return got[0];
  }

  int ring[11] = {};
  int pushed = 0;
  midge_window window{};
};

TEST_F(Window, GivesEachWindowOnceForAnyHopAndBlock) {
  for (const int hop : {1, 3, 4, 9, 30}) {
    for (size_t block = 1; block <= 8; ++block) {
      Init(static_cast<uint32_t>(hop));
      int start = pushed = 0;
      while (pushed < 100) {
        Push(block);
        for (; start + 4 <= pushed; start += hop) ASSERT_EQ(Read(), start);
        ASSERT_EQ(Read(), kNone);
      }
      EXPECT_EQ(midge_window_missed(&window), 0U);
    }
  }
}

TEST_F(Window, ASlowReaderSkipsAheadAndCounts) {
  Init(2);
  Push(11);
  EXPECT_EQ(Read(), 0);
  EXPECT_EQ(Read(midge_window_latest), 6);
  EXPECT_EQ(Read(midge_window_latest), kNone);
  Push(40);
  EXPECT_EQ(Read(), 46);
  EXPECT_EQ(midge_window_missed(&window), 21U);
}

TEST_F(Window, WithholdsAWindowThatTheWriterReachedDuringTheCopy) {
  for (const size_t count : {7U, 8U}) {
    Init(4);
    pushed = 0;
    Push(4);
    during_read = [&] { Push(count); };
    EXPECT_EQ(Read(), count == 7 ? 0 : kNone);
    EXPECT_EQ(midge_window_missed(&window), count - 7);
  }
}

TEST_F(Window, ABlockThatWasBegunCountsAsWritten) {
  Init(8);
  Push(11);
  ASSERT_EQ(midge_window_begin(&window, 12), nullptr);
  ASSERT_EQ(midge_window_begin(&window, 2), ring);
  EXPECT_EQ(Read(), kNone);
}

TEST(LongWindow, KeepsItsPlaceWhenItsCountersWrap) {
  constexpr uint32_t kBlock = 100000;
  std::vector<uint8_t> ring(3 * kBlock);
  const midge_window_config config = {ring.data(), ring.size(), 1, 1, kBlock, nullptr};
  midge_window window;
  midge_window_init(&window, &config);
  for (uint32_t block = 0; block < 50000; ++block) {
    *static_cast<uint8_t*>(midge_window_begin(&window, kBlock)) = static_cast<uint8_t>(block);
    midge_window_commit(&window);
    uint8_t sample = 0;
    ASSERT_TRUE(midge_window_next(&window, &sample));
    ASSERT_EQ(sample, static_cast<uint8_t>(block));
  }
}

TEST(CachedWindow, HooksKeepACacheCoherent) {
  midge_window_config config = {cached, 96, 2, 18, 6, &kCache};
  midge_window window;
  ASSERT_EQ(midge_window_init(&window, &config).code, MIDGE_OK);
  for (int value = 1; value < 30; ++value) {
    Dma(midge_window_begin(&window, 6), value, 12);
    midge_window_commit(&window);
    uint8_t got[36] = {};
    ASSERT_EQ(midge_window_next(&window, got), value >= 3);
    EXPECT_TRUE(value < 3 || (got[0] == value - 2 && got[35] == value));
  }
  config.memory_bytes = 100;
  EXPECT_EQ(midge_window_init(&window, &config).code, MIDGE_MISUSE);
  config.memory_bytes = 32;
  EXPECT_EQ(midge_window_init(&window, &config).needed, 36);
  config.hop_samples = 0;
  EXPECT_EQ(midge_window_init(&window, &config).code, MIDGE_MISUSE);
  EXPECT_FALSE(midge_window_next(&window, ram));
}

}  // namespace
