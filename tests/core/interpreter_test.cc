#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <memory>

#include "core/test_model.h"
#include "midge/midge.hpp"

namespace midge {
namespace {

using test::TestModel;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const Operator* kOps[] = {op::AddFloat32, op::Reshape};
using Four = std::array<float, 4>;

// y = x + 1 + 10, through a reshape.
std::vector<uint8_t> TwoAdds() {
  TestModel model;
  const int32_t x = model.Tensor({4});
  const int32_t sum = model.Node(BuiltinCode::ADD, {x, model.Tensor({1}, {1})}, model.Tensor({4}));
  const int32_t square = model.Node(BuiltinCode::RESHAPE, {sum}, model.Tensor({2, 2}));
  const int32_t y =
      model.Node(BuiltinCode::ADD, {square, model.Tensor({1}, {10})}, model.Tensor({2, 2}));
  return model.Finish({x}, {y});
}

class InterpreterTest : public testing::Test {
 protected:
  // The arena is allocated to the byte, so that the sanitizer sees any overrun.
  Status SetUpWith(size_t arena_size, const Options& options = {}, size_t misalignment = 0) {
    arena = std::make_unique<uint8_t[]>(arena_size + misalignment);
    return interpreter.Setup(model.data(), model.size(), kOps, arena.get() + misalignment,
                             arena_size, options);
  }

  void Feed(const Four& values) {
    std::copy(values.begin(), values.end(), interpreter.input(0).as<float>());
  }

  static Four Values(const TensorView& tensor) {
    const float* data = tensor.as<float>();
    return {data[0], data[1], data[2], data[3]};
  }

  std::string Sentence(const Status& status) {
    std::string text(interpreter.Describe(status, nullptr, 0), ' ');
    interpreter.Describe(status, text.data(), text.size() + 1);
    return text;
  }

  std::vector<uint8_t> model = TwoAdds();
  std::unique_ptr<uint8_t[]> arena;
  Interpreter interpreter;
};

TEST_F(InterpreterTest, RunsAModel) {
  ASSERT_TRUE(SetUpWith(1024).ok());
  Feed({1, 2, 3, 4});
  ASSERT_TRUE(interpreter.Invoke().ok());
  const TensorView output = interpreter.output(0);
  EXPECT_THAT(Values(output), ElementsAre(12, 13, 14, 15));
  EXPECT_THAT(std::vector<int32_t>(output.dims, output.dims + output.rank), ElementsAre(2, 2));
  EXPECT_EQ(output.bytes, 16U);
  EXPECT_EQ(output.as<int8_t>(), nullptr);
  EXPECT_EQ(interpreter.output(1).data, nullptr);
}

TEST_F(InterpreterTest, EverySmallArenaNamesASizeThatWorks) {
  for (const size_t misalignment : {0U, 5U}) {
    ASSERT_TRUE(SetUpWith(4096, {}, misalignment).ok());
    const size_t exact = interpreter.arena_used();
    bool was_exact = false;
    for (size_t size = 0; size < exact; ++size) {
      const Status status = SetUpWith(size, {}, misalignment);
      ASSERT_EQ(status.code, MIDGE_ARENA_TOO_SMALL) << size;
      ASSERT_EQ(status.found, static_cast<int32_t>(size));
      const auto needed = static_cast<size_t>(status.needed);
      // Once the workspace fits, it fits in every larger arena.
      ASSERT_EQ(status.detail, was_exact || needed == exact ? MIDGE_NEED_EXACT : MIDGE_NEED_BOUND);
      was_exact = status.detail == MIDGE_NEED_EXACT;
      if (was_exact) {
        ASSERT_EQ(needed, exact);
      }
      ASSERT_TRUE(SetUpWith(needed, {}, misalignment).ok()) << size;
    }
    EXPECT_TRUE(was_exact);
  }
}

TEST_F(InterpreterTest, AFailedSetUpIsEveryCallsResult) {
  EXPECT_EQ(interpreter.Invoke().code, MIDGE_MISUSE);
  const Status failure = SetUpWith(8);
  EXPECT_THAT(Sentence(failure), AllOf(HasSubstr("has 8 bytes"), HasSubstr("at most")));
  Four buffer{};
  for (const Status& status : {interpreter.Invoke(), interpreter.Reset(),
                               interpreter.BindInput(0, buffer.data(), sizeof buffer)}) {
    EXPECT_EQ(status.code, MIDGE_ARENA_TOO_SMALL);
    EXPECT_EQ(status.needed, failure.needed);
  }
  EXPECT_EQ(interpreter.input_count(), 0U);
  EXPECT_EQ(interpreter.input(0).data, nullptr);
  EXPECT_TRUE(SetUpWith(1024).ok());
}

TEST_F(InterpreterTest, KeepsInputsOnlyWhenAsked) {
  ASSERT_TRUE(SetUpWith(1024).ok());
  EXPECT_EQ(interpreter.input(0).data, interpreter.output(0).data);

  Options options{};
  options.keep_inputs = true;
  ASSERT_TRUE(SetUpWith(1024, options).ok());
  Feed({1, 2, 3, 4});
  ASSERT_TRUE(interpreter.Invoke().ok());
  EXPECT_THAT(Values(interpreter.input(0)), ElementsAre(1, 2, 3, 4));
}

TEST_F(InterpreterTest, RunsOnTheCallersBuffers) {
  Options options{};
  options.bound_inputs = options.bound_outputs = 1;
  ASSERT_TRUE(SetUpWith(1024, options).ok());
  EXPECT_THAT(Sentence(interpreter.Invoke()), HasSubstr("no buffer yet"));

  const std::array<Four, 2> frames = {{{1, 2, 3, 4}, {5, 6, 7, 8}}};
  Four result{};
  EXPECT_THAT(Sentence(interpreter.BindOutput(0, result.data(), 12)),
              HasSubstr("12 bytes, but the tensor needs 16"));
  EXPECT_THAT(
      Sentence(interpreter.BindInput(0, reinterpret_cast<const char*>(frames.data()) + 1, 16)),
      HasSubstr("alignas(4)"));
  ASSERT_TRUE(interpreter.BindOutput(0, result.data(), sizeof result).ok());
  for (const Four& frame : frames) {
    ASSERT_TRUE(interpreter.BindInput(0, frame.data(), sizeof frame).ok());
    ASSERT_TRUE(interpreter.Invoke().ok());
    EXPECT_EQ(result[3], frame[3] + 11);
  }
  EXPECT_THAT(frames[0], ElementsAre(1, 2, 3, 4));
}

TEST_F(InterpreterTest, ABoundOutputThatOnlyReshapesAnInputIsCopied) {
  TestModel reshape;
  const int32_t x = reshape.Tensor({4});
  model = reshape.Finish({x}, {reshape.Node(BuiltinCode::RESHAPE, {x}, reshape.Tensor({2, 2}))});
  Options options{};
  options.bound_outputs = 1;
  ASSERT_TRUE(SetUpWith(1024, options).ok());
  Four result{};
  EXPECT_EQ(interpreter.BindInput(0, result.data(), sizeof result).code, MIDGE_MISUSE);
  ASSERT_TRUE(interpreter.BindOutput(0, result.data(), sizeof result).ok());
  Feed({1, 2, 3, 4});
  ASSERT_TRUE(interpreter.Invoke().ok());
  EXPECT_THAT(result, ElementsAre(1, 2, 3, 4));

  options.bound_outputs = 2;
  EXPECT_THAT(Sentence(SetUpWith(1024, options)), HasSubstr("does not exist"));
}

TEST_F(InterpreterTest, AnObserverSeesEachStepAndMaySkipIt) {
  ASSERT_TRUE(SetUpWith(1024).ok());
  Feed({1, 2, 3, 4});
  std::vector<int32_t> finished;
  const Observer observer{[](void*, const midge_step* step) { return step->index != 0; },
                          [](void* nodes, const midge_step* step) {
                            static_cast<std::vector<int32_t>*>(nodes)->push_back(step->node);
                          },
                          &finished};
  ASSERT_TRUE(interpreter.Invoke(observer).ok());
  EXPECT_THAT(finished, ElementsAre(2));
  EXPECT_THAT(Values(interpreter.output(0)), ElementsAre(11, 12, 13, 14));
}

TEST_F(InterpreterTest, ListsAllMissingOperatorsAtOnce) {
  TestModel graph;
  const int32_t x = graph.Tensor({4});
  int32_t y = graph.Node(BuiltinCode::MUL, {x, x}, graph.Tensor({4}));
  y = graph.Node(BuiltinCode::ADD, {y, y}, graph.Tensor({4}), 99);
  y = graph.Node(BuiltinCode::RESHAPE, {y}, graph.Tensor({4}));
  y = graph.Node(BuiltinCode::CUSTOM, {y}, graph.Tensor({4}), 2, "Mine\n\x1b");
  y = graph.Node(BuiltinCode::CUSTOM, {y}, graph.Tensor({4}), 1, "ethos-u");
  model = graph.Finish({x}, {y});
  const Status status = SetUpWith(0);
  EXPECT_EQ(status.code, MIDGE_MISSING_OPERATOR);
  EXPECT_THAT(Sentence(status), AllOf(HasSubstr("MUL version 1: add midge::op::MulFloat32"),
                                      HasSubstr("ADD version 99: Midge knows versions up to"),
                                      HasSubstr("\"Mine\\x0a\\x1b\" version 2"),
                                      HasSubstr("Ethos-U NPU"), Not(HasSubstr("RESHAPE"))));
}

TEST_F(InterpreterTest, AModelAtAnOddAddressIsRefusedWithTheLineToAdd) {
  model.insert(model.begin(), 0);
  const Status status = interpreter.Setup(model.data() + 1, model.size() - 1, kOps, nullptr, 0);
  EXPECT_THAT(Sentence(status), HasSubstr("alignas(16)"));
}

TEST_F(InterpreterTest, ASentenceIsCutToFit) {
  const Status status = SetUpWith(0);
  std::array<char, 10> text{};
  EXPECT_GT(interpreter.Describe(status, text.data(), text.size()), text.size());
  EXPECT_STREQ(text.data(), "the arena");
}

TEST_F(InterpreterTest, ResetZeroesVariables) {
  TestModel graph;
  const int32_t state = graph.Tensor({4}, {}, true);
  model = graph.Finish({state}, {graph.Node(BuiltinCode::ADD, {state, state}, graph.Tensor({4}))});
  ASSERT_TRUE(SetUpWith(1024).ok());
  Feed({1, 2, 3, 4});
  ASSERT_TRUE(interpreter.Invoke().ok());
  EXPECT_THAT(Values(interpreter.output(0)), ElementsAre(2, 4, 6, 8));
  ASSERT_TRUE(interpreter.Reset().ok());
  EXPECT_THAT(Values(interpreter.input(0)), ElementsAre(0, 0, 0, 0));
}

}  // namespace
}  // namespace midge
