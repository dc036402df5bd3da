// Entering an interpreter twice, slices, monitors and regions.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <functional>
#include <thread>

#include "core/test_model.h"
#include "midge/custom.hpp"
#include "midge/midge.hpp"

namespace midge {
namespace {

using test::TestModel;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr const Operator* kOps[] = {op::AddFloat32};
constexpr int32_t kCount = 256;
constexpr uint32_t kSmallBudget = 3000;

// y = (x + 1) + v + x, where v is a variable and stays zero.
std::vector<uint8_t> ThreeAdds() {
  TestModel model;
  const auto add = [&](int32_t a, int32_t b) {
    return model.Node(BuiltinCode::ADD, {a, b}, model.Tensor({kCount}));
  };
  const int32_t x = model.Tensor({kCount});
  const int32_t first = add(x, model.Tensor({1}, {1}));
  return model.Finish({x}, {add(add(first, model.Tensor({kCount}, {}, true)), x)});
}

// It declares no state, but has some.
struct CountCalls {
  static constexpr OperatorId kId = Named("CountCalls");
  void Invoke(Input<float> /*x*/, Output<float> y) const { y[0] = static_cast<float>(++calls); }
  static inline int calls = 0;
};

struct Listener : midge_monitor {
  explicit Listener(std::function<void(midge_event&)> function)
      : midge_monitor{[](midge_monitor* self, midge_event* event) {
                        static_cast<Listener*>(self)->hear(*event);
                      },
                      nullptr},
        hear(std::move(function)) {}

  std::function<void(midge_event&)> hear;
};

class Sharing : public testing::Test {
 protected:
  Status SetUpPlainly() {
    return interpreter.Setup(model.data(), model.size(), kOps, arena, sizeof arena);
  }
  Status SetUpOnce() {
    return interpreter.SetupOnce(model.data(), model.size(), kOps, arena, sizeof arena);
  }
  template <size_t N>
  Status SetUpIn(const midge_span (&regions)[N], size_t arena_size = sizeof arena) {
    return interpreter.Setup(model.data(), model.size(), kOps, arena, arena_size, regions);
  }

  void Feed(float value) { std::fill_n(interpreter.input(0).as<float>(), kCount, value); }
  std::vector<float> Output() const {
    return {interpreter.output(0).as<float>(), interpreter.output(0).as<float>() + kCount};
  }
  Status Finish(midge_run& run) {
    for (;;) {
      const Status status = interpreter.InvokeFor(run, kSmallBudget);
      if (status.code != MIDGE_PAUSED) return status;
    }
  }
  std::string Sentence(const Status& status) const {
    char text[256];
    interpreter.Describe(status, text, sizeof text);
    return text;
  }

  std::vector<uint8_t> model = ThreeAdds();
  alignas(16) uint8_t arena[8192];
  Interpreter interpreter;
};

TEST_F(Sharing, EveryEntryDuringARunIsRefusedAndHarmsNothing) {
  ASSERT_TRUE(SetUpPlainly().ok());
  std::vector<int> codes;
  Listener other([](midge_event&) {});
  Listener intruder([&](midge_event& event) {
    if (event.moment != MIDGE_STEP_ENDS) return;
    midge_run run = {};
    for (const Status& status :
         {interpreter.Invoke(), interpreter.Reset(), SetUpPlainly(), interpreter.Attach(&other),
          interpreter.InvokeFor(run, 1), interpreter.BindInput(0, arena, sizeof arena)}) {
      codes.push_back(status.code);
    }
  });
  ASSERT_TRUE(interpreter.Attach(&intruder).ok());
  Feed(2);
  ASSERT_TRUE(interpreter.Invoke().ok());
  EXPECT_THAT(Output(), Each(5));
  EXPECT_EQ(codes, std::vector<int>(18, MIDGE_BUSY));
}

TEST_F(Sharing, RacingThreadsSetUpOnce) {
  // A second set-up would drop the monitor, and so lose some of these.
  std::atomic<int> heard = 0;
  Listener listener([&](midge_event& event) { heard += event.moment == MIDGE_RUN_ENDS ? 1 : 0; });
  const auto until_free = [](const std::function<Status()>& call) {
    while (call().code == MIDGE_BUSY) std::this_thread::yield();
  };
  std::vector<std::thread> threads(8);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      until_free([&] { return SetUpOnce(); });
      until_free([&] { return interpreter.Attach(&listener); });
      until_free([&] { return interpreter.Invoke(); });
    });
  }
  for (std::thread& thread : threads) thread.join();
  Feed(1);
  ASSERT_TRUE(SetUpOnce().ok() && interpreter.Invoke().ok());
  EXPECT_THAT(Output(), Each(3));
  EXPECT_EQ(heard, 9);
}

TEST_F(Sharing, AFailedSetUpDoesNotCountAsDone) {
  ASSERT_TRUE(SetUpOnce().ok());
  ASSERT_FALSE(interpreter.Setup(model.data(), model.size(), kOps, arena, 16).ok());
  ASSERT_TRUE(SetUpOnce().ok());
  EXPECT_TRUE(interpreter.Invoke().ok());
}

TEST_F(Sharing, ARunThatIsOverCannotGoOn) {
  ASSERT_TRUE(SetUpPlainly().ok());
  midge_run run = {};
  ASSERT_EQ(interpreter.InvokeFor(run, 0).code, MIDGE_PAUSED);
  midge_run copy = run;
  ASSERT_TRUE(Finish(run).ok());
  EXPECT_THAT(Sentence(interpreter.InvokeFor(copy, 0)), HasSubstr("a run that is over"));
  *interpreter.handle() = {};
  EXPECT_EQ(interpreter.Cancel(copy).code, MIDGE_MISUSE);
}

TEST_F(Sharing, APausedRunKeepsTheInterpreter) {
  ASSERT_TRUE(SetUpPlainly().ok());
  Feed(3);
  midge_run run = {}, second = {};
  ASSERT_EQ(interpreter.InvokeFor(run, kSmallBudget).code, MIDGE_PAUSED);
  EXPECT_THAT(Sentence(interpreter.Invoke()), HasSubstr("paused run is inside"));
  EXPECT_EQ(interpreter.InvokeFor(second, kSmallBudget).code, MIDGE_BUSY);
  Interpreter stranger;
  EXPECT_EQ(stranger.InvokeFor(run, 1).code, MIDGE_MISUSE);
  EXPECT_EQ(stranger.Cancel(run).code, MIDGE_MISUSE);
  ASSERT_TRUE(Finish(run).ok());
  EXPECT_THAT(Output(), Each(7));
  EXPECT_THAT(run.private_, Each(0));
}

TEST_F(Sharing, ABudgetOfNothingStillGetsOn) {
  ASSERT_TRUE(SetUpPlainly().ok());
  Feed(0);
  midge_run run = {};
  int slices = 1;
  while (interpreter.InvokeFor(run, 0).code == MIDGE_PAUSED && slices < 1000) ++slices;
  EXPECT_EQ(slices, 3 * kCount / 32);
  EXPECT_THAT(Output(), Each(1));
}

TEST_F(Sharing, CancelSaysWhetherTheStateWasReached) {
  ASSERT_TRUE(SetUpPlainly().ok());
  for (const int32_t node : {0, 1, 2}) {
    midge_run run = {};
    while (interpreter.InvokeFor(run, 0).node < node) continue;
    const Status status = interpreter.Cancel(run);
    EXPECT_EQ(status.code, MIDGE_CANCELLED);
    EXPECT_EQ(status.node, node);
    EXPECT_EQ(status.detail, node == 0 ? 0 : 1);
    EXPECT_EQ(Sentence(status).find("Reset") != std::string::npos, node != 0);
    Feed(4);
    ASSERT_TRUE(interpreter.Invoke().ok());
    EXPECT_THAT(Output(), Each(9));
  }
}

TEST_F(Sharing, CancelAsksForAResetOnceACustomOperatorHasRun) {
  TestModel built;
  const int32_t x = built.Tensor({kCount});
  const int32_t sum = built.Node(BuiltinCode::ADD, {x, x}, built.Tensor({kCount}));
  const int32_t count = built.Node(BuiltinCode::CUSTOM, {sum}, built.Tensor({1}), 1, "CountCalls");
  model = built.Finish({x}, {built.Node(BuiltinCode::ADD, {sum, count}, built.Tensor({kCount}))});
  const Operator* const ops[] = {op::AddFloat32, OperatorOf<CountCalls>()};
  ASSERT_TRUE(interpreter.Setup(model.data(), model.size(), ops, arena, sizeof arena).ok());
  Feed(0);
  midge_run run = {};
  ASSERT_EQ(interpreter.InvokeFor(run, 0).code, MIDGE_PAUSED);
  EXPECT_EQ(interpreter.Cancel(run).detail, 0);
  for (const int before = CountCalls::calls; CountCalls::calls == before;) {
    ASSERT_EQ(interpreter.InvokeFor(run, 0).code, MIDGE_PAUSED);
  }
  EXPECT_EQ(interpreter.Cancel(run).detail, 1);
}

TEST_F(Sharing, AMonitorHearsOfEachMomentOnce) {
  ASSERT_TRUE(SetUpPlainly().ok());
  std::string heard;
  Listener listener([&](midge_event& event) { heard += "A(<>|-)R"[event.moment]; });
  ASSERT_TRUE(interpreter.Attach(&listener).ok() && interpreter.Attach(&listener).ok());
  ASSERT_TRUE(interpreter.Invoke().ok() && interpreter.Reset().ok());
  midge_run run = {};
  EXPECT_EQ(interpreter.InvokeFor(run, 0).code, MIDGE_PAUSED);
  EXPECT_EQ(interpreter.InvokeFor(run, 0).code, MIDGE_PAUSED);
  EXPECT_TRUE(interpreter.InvokeFor(run, MIDGE_NO_BUDGET).ok());
  EXPECT_TRUE(SetUpPlainly().ok() && interpreter.Invoke().ok());
  EXPECT_EQ(heard, "A(<><><>)R(<|-|-><><>)");
}

TEST_F(Sharing, AMonitorCanEndARun) {
  ASSERT_TRUE(SetUpPlainly().ok());
  std::vector<int32_t> begun;
  Listener listener([&](midge_event& event) {
    if (event.moment == MIDGE_STEP_BEGINS) begun.push_back(event.step.node);
    if (event.moment == MIDGE_STEP_ENDS && event.step.node == 1) event.status.code = MIDGE_BAD_DATA;
  });
  ASSERT_TRUE(interpreter.Attach(&listener).ok());
  midge_run run = {};
  EXPECT_EQ(interpreter.Invoke().code, MIDGE_BAD_DATA);
  EXPECT_EQ(Finish(run).code, MIDGE_BAD_DATA);
  EXPECT_THAT(begun, ElementsAre(0, 1, 0, 1));
}

TEST_F(Sharing, WhatFitsInNoRegionStaysInTheArena) {
  // Two buffers live at once. The region is not aligned, and has room for just one.
  constexpr size_t kBuffer = kCount * sizeof(float);
  const auto memory = std::make_unique<uint8_t[]>(16 + kBuffer);
  const midge_span regions[] = {{memory.get() + 1, 15 + kBuffer}};
  ASSERT_TRUE(SetUpIn(regions).ok());
  EXPECT_EQ(interpreter.layout().regions[0].start, memory.get() + 16);
  EXPECT_EQ(interpreter.layout().regions[0].bytes, kBuffer);
  EXPECT_EQ(interpreter.layout().activations.bytes, kBuffer);

  const size_t used = interpreter.arena_used();
  EXPECT_EQ(SetUpIn(regions, used - 1).needed, used);
  ASSERT_TRUE(SetUpIn(regions, used).ok());
  EXPECT_EQ(interpreter.BindInput(0, arena, sizeof arena).code, MIDGE_MISUSE);
  Feed(5);
  ASSERT_TRUE(interpreter.Invoke().ok());
  EXPECT_THAT(Output(), Each(11));
}

TEST_F(Sharing, RegionsMustBeFewAndApart) {
  uint8_t memory[80];
  const midge_span five[] = {
      {memory, 16}, {memory + 16, 16}, {memory + 32, 16}, {memory + 48, 16}, {memory + 64, 16}};
  EXPECT_THAT(Sentence(SetUpIn(five)), HasSubstr("there are 5 regions, but the limit"));
  const midge_span overlapping[] = {{memory, 32}, {memory + 31, 16}};
  EXPECT_THAT(Sentence(SetUpIn(overlapping)), HasSubstr("region 1 is null, or overlaps"));
  const midge_span inside[] = {{arena + 4096, 16}};
  EXPECT_EQ(SetUpIn(inside).code, MIDGE_MISUSE);
  EXPECT_EQ(interpreter.Invoke().code, MIDGE_MISUSE);
}

}  // namespace
}  // namespace midge
