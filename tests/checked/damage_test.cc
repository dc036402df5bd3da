// Plants faults in a custom operator and in the application, and reads checked mode's reports.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>

#include "checked/checksum_trials.h"
#include "core/test_model.h"
#include "midge/checked.h"
#include "midge/custom.hpp"

namespace midge {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

constexpr size_t kCount = 10;
constexpr size_t kBytes = kCount * sizeof(float);

// What node 2 can reach.
struct Reach {
  const void* params;
  const float* input;
  const float* weights;
  float* output;
  uint8_t* scratch;
};
std::function<void(const Reach&)> fault;
float* counter_state;
float* early_tensor;
size_t written_count;

// Where AddressSanitizer does not look, as on a device.
__attribute__((no_sanitize("address"))) void Scribble(const void* base, ptrdiff_t offset,
                                                      size_t bytes) {
  volatile uint8_t* at = static_cast<uint8_t*>(const_cast<void*>(base)) + offset;
  for (size_t i = 0; i < bytes; ++i) at[i] = 0x11;
}

struct Counter {
  static constexpr OperatorId kId = Named("Counter");
  bool Prepare(Preparation& node) {
    node.ReserveState(sizeof(float));
    return true;
  }
  void Invoke(Input<float> x, Output<float> y, State<float> state) const {
    counter_state = state.begin();
    early_tensor = const_cast<float*>(x.begin());
    state[0] += 1;
    for (size_t i = 0; i < y.size(); ++i) y[i] = x[i] + state[0];
  }
};

struct MyOp {
  static constexpr OperatorId kId = Named("MyOp");
  bool Prepare(Preparation& node) {
    node.ReserveScratch(20);
    return true;
  }
  void Invoke(Input<float> x, Input<float> w, Output<float> y, Scratch<uint8_t> scratch) const {
    for (size_t i = 0; i < written_count; ++i) y[i] = x[i] * w[i];
    if (fault) fault({this, x.begin(), w.begin(), y.begin(), scratch.begin()});
  }

  int32_t setting = 0;
};

// Tensor 1 = -input; 2 = Counter(1); 4 = MyOp(2, weights); 5 = 4 + 1.
std::vector<uint8_t> Network() {
  test::TestModel m;
  const auto tensor = [&] { return m.Tensor({kCount}); };
  const int32_t input = tensor();
  const int32_t early = m.Node(BuiltinCode::NEG, {input}, tensor());
  const int32_t counted = m.Node(BuiltinCode::CUSTOM, {early}, tensor(), 1, "Counter");
  const int32_t weights = m.Tensor({kCount}, std::vector<float>(kCount, 2));
  const int32_t mine = m.Node(BuiltinCode::CUSTOM, {counted, weights}, tensor(), 1, "MyOp");
  return m.Finish({input}, {m.Node(BuiltinCode::ADD, {mine, early}, tensor())});
}

class Checked : public testing::Test {
 protected:
  Checked() {
    fault = nullptr;
    written_count = kCount;
    EXPECT_EQ(SetUpIn(sizeof arena).code, MIDGE_OK);
  }

  midge_status SetUpIn(size_t bytes) {
    config.arena_size = bytes;
    const midge_status status = midge_setup_checked(&interpreter, &config);
    if (Input() != nullptr) std::fill_n(Input(), kCount, 3.0F);
    return status;
  }
  float* Input() { return static_cast<float*>(midge_input(&interpreter, 0).data); }
  float Output() { return *static_cast<float*>(midge_output(&interpreter, 0).data); }
  midge_damage Damage() { return midge_damage_of(&interpreter); }

  std::string Report(const midge_status& status) {
    EXPECT_EQ(status.code, MIDGE_MEMORY_DAMAGED);
    EXPECT_EQ(status.node, Damage().step.node);
    char text[400];
    EXPECT_LT(midge_describe_damage(&interpreter, text, sizeof text), sizeof text);
    return text;
  }
  std::string Report() { return Report(midge_invoke(&interpreter)); }
  std::string ReportOf(std::function<void(const Reach&)> planted) {
    fault = std::move(planted);
    return Report();
  }

  std::vector<uint8_t> model = Network();
  const Operator* const operators[4] = {OperatorOf<Counter>(), OperatorOf<MyOp>(), op::Neg,
                                        op::Add};
  alignas(16) uint8_t arena[4096] = {};
  midge_config config = {model.data(), model.size(), {operators, 4}, arena, 0, {}};
  midge_interpreter interpreter = {};
};

TEST(Checksum, NoticesEachChange) { EXPECT_EQ(test::CountMissedChanges(), 0U); }

TEST_F(Checked, ASoundModelRunsAndResets) {
  for (const float expected : {-7.0F, -5.0F}) {
    ASSERT_EQ(midge_invoke(&interpreter).code, MIDGE_OK);
    EXPECT_EQ(Output(), expected);
  }
  ASSERT_EQ(midge_reset(&interpreter).code, MIDGE_OK);
  ASSERT_EQ(midge_find_unwritten(&interpreter).code, MIDGE_OK);
  ASSERT_EQ(midge_invoke(&interpreter).code, MIDGE_OK);
  EXPECT_EQ(Output(), -7);
  EXPECT_EQ(Damage().kind, MIDGE_NO_DAMAGE);
}

TEST_F(Checked, EverySmallerArenaIsRefusedWithASizeThatWorks) {
  const size_t used = midge_arena_used(&interpreter);
  for (size_t size = 0; size < used; size += 8) {
    std::fill(std::begin(arena), std::end(arena), 0x33);
    const midge_status status = SetUpIn(size);
    ASSERT_EQ(status.code, MIDGE_ARENA_TOO_SMALL) << size;
    ASSERT_EQ(std::count(arena + size, std::end(arena), 0x33), sizeof arena - size);
    ASSERT_GE(status.needed, used) << size;
    ASSERT_TRUE(status.detail != MIDGE_NEED_EXACT || static_cast<size_t>(status.needed) == used);
  }
  ASSERT_EQ(SetUpIn(used).code, MIDGE_OK);
  ASSERT_EQ(midge_invoke(&interpreter).code, MIDGE_OK);
  EXPECT_EQ(std::count(arena + used, std::end(arena), 0x33), sizeof arena - used);
}

TEST_F(Checked, EachWritePastOrBeforeIsMeasuredToTheByte) {
  for (uint32_t bytes = 1; bytes <= 30; ++bytes) {
    for (const bool past : {true, false}) {
      SetUpIn(sizeof arena);
      ReportOf(
          [=](const Reach& r) { Scribble(r.output, past ? kBytes : -ptrdiff_t{bytes}, bytes); });
      const midge_damage damage = Damage();
      EXPECT_EQ(damage.kind, past ? MIDGE_WROTE_PAST : MIDGE_WROTE_BEFORE);
      EXPECT_EQ(damage.step.node, 2);
      EXPECT_EQ(damage.buffer.tensor, 4);
      EXPECT_EQ(damage.bytes, bytes);
      EXPECT_FALSE(damage.at_least);
    }
  }
}

TEST_F(Checked, AWritePastScratch) {
  EXPECT_THAT(ReportOf([](const Reach& r) { Scribble(r.scratch, 20, 24); }),
              StartsWith("node 2 (custom \"MyOp\") wrote 24 bytes past its scratch buffer. The "
                         "buffer has 20 bytes."));
}

TEST_F(Checked, ALongWriteNamesTheTensorThatItRanInto) {
  const std::string report = ReportOf([](const Reach& r) {
    const auto* victim = reinterpret_cast<const uint8_t*>(early_tensor);
    const auto* own = reinterpret_cast<const uint8_t*>(r.input);
    // Whichever way the planner laid them out, these two are neighbours.
    if (own < victim) {
      Scribble(own, kBytes, static_cast<size_t>(victim - own) - kBytes + 4);
    } else {
      Scribble(victim, kBytes - 4, static_cast<size_t>(own - victim) - kBytes + 4);
    }
  });
  EXPECT_THAT(report, HasSubstr("wrote at least 72 bytes"));
  EXPECT_THAT(report, HasSubstr(" tensor 2, into tensor 1, which node 3 reads."));
}

TEST_F(Checked, AWriteToAnInputOfTheNode) {
  EXPECT_THAT(ReportOf([](const Reach& r) { Scribble(r.input, 5, 1); }),
              StartsWith("node 2 (custom \"MyOp\") changed tensor 2."));
}

TEST_F(Checked, AStalePointerToALiveTensor) {
  EXPECT_THAT(ReportOf([](const Reach&) { Scribble(early_tensor, kBytes - 1, 1); }),
              StartsWith("node 2 (custom \"MyOp\") changed tensor 1, which node 3 reads."));
}

TEST_F(Checked, AnotherOperatorsStateIsBlamedAtOnce) {
  EXPECT_THAT(ReportOf([](const Reach&) { Scribble(counter_state, 0, 1); }),
              StartsWith("node 2 (custom \"MyOp\") changed the persistent data of node 1."));
  EXPECT_EQ(Damage().buffer.reader.node, 1);
}

TEST_F(Checked, AWriteToThePlan) {
  EXPECT_THAT(ReportOf([](const Reach& r) { Scribble(r.params, 0, 1); }),
              StartsWith("node 2 (custom \"MyOp\") changed the plan."));
}

TEST_F(Checked, ARuinedPlanIsNotFollowed) {
  const midge_span plan = midge_layout_of(&interpreter).plan;
  EXPECT_THAT(ReportOf([=](const Reach&) { Scribble(plan.start, 0, plan.bytes); }),
              StartsWith("node 2 (custom \"MyOp\") changed the plan."));
  EXPECT_EQ(midge_reset(&interpreter).code, MIDGE_MEMORY_DAMAGED);
  EXPECT_EQ(midge_find_unwritten(&interpreter).code, MIDGE_MEMORY_DAMAGED);
}

TEST_F(Checked, ChangedWeights) {
  const auto change = [](const Reach& r) { Scribble(r.weights, 3, 1); };
  EXPECT_THAT(ReportOf(change), StartsWith("something during the invoke changed the weights."));

  const std::vector<uint8_t> sound = Network();
  for (const midge_weight_checks when : {MIDGE_WEIGHTS_EACH_STEP, MIDGE_WEIGHTS_NEVER}) {
    std::copy(sound.begin(), sound.end(), model.begin());
    SetUpIn(sizeof arena);
    ASSERT_EQ(midge_check_weights(&interpreter, when).code, MIDGE_OK);
    if (when == MIDGE_WEIGHTS_NEVER) {
      EXPECT_EQ(midge_invoke(&interpreter).code, MIDGE_OK);
    } else {
      EXPECT_THAT(Report(), StartsWith("node 2 (custom \"MyOp\") changed the weights."));
    }
  }
}

TEST_F(Checked, WeightsThatChangeBetweenInvokesAreNotBlamedOnANode) {
  const float* weights = nullptr;
  fault = [&](const Reach& r) { weights = r.weights; };
  ASSERT_EQ(midge_invoke(&interpreter).code, MIDGE_OK);
  Scribble(weights, 0, 1);
  EXPECT_THAT(Report(), StartsWith("the application changed the weights."));
}

TEST_F(Checked, TheApplicationOverrunsAnInputOnAnyInvoke) {
  for (int earlier = 0; earlier < 2; ++earlier) {
    SetUpIn(sizeof arena);
    ASSERT_TRUE(earlier == 0 || midge_invoke(&interpreter).code == MIDGE_OK);
    Input()[kCount] = 1.1F;
    EXPECT_THAT(Report(), StartsWith("the application wrote 4 bytes past input 0 (tensor 0)."));
  }
}

TEST_F(Checked, TheApplicationAltersDimsOrState) {
  const_cast<int32_t*>(midge_output(&interpreter, 0).dims)[0] = 5;
  EXPECT_THAT(Report(), StartsWith("the application altered the dims of output 0."));

  const_cast<int32_t*>(midge_output(&interpreter, 0).dims)[0] = kCount;
  SetUpIn(sizeof arena);
  ASSERT_EQ(midge_invoke(&interpreter).code, MIDGE_OK);
  *counter_state = 9;
  EXPECT_THAT(Report(), StartsWith("the application changed the persistent data of node 1."));
}

TEST_F(Checked, DamageDuringAPauseIsTheApplications) {
  midge_run run = {};
  early_tensor = nullptr;
  while (early_tensor == nullptr)
    ASSERT_EQ(midge_invoke_for(&interpreter, &run, 1).code, MIDGE_PAUSED);
  *early_tensor = 9;
  EXPECT_THAT(Report(midge_invoke_for(&interpreter, &run, 1)),
              StartsWith("the application changed tensor 1, which node 3 reads."));
}

TEST_F(Checked, ACancelIsNoDamage) {
  for (int slices = 1; slices <= 3; ++slices) {
    midge_run run = {};
    for (int i = 0; i < slices; ++i) {
      ASSERT_EQ(midge_invoke_for(&interpreter, &run, 1).code, MIDGE_PAUSED);
    }
    EXPECT_EQ(midge_cancel(&interpreter, &run).code, MIDGE_CANCELLED);
    EXPECT_EQ(midge_invoke(&interpreter).code, MIDGE_OK);
  }
}

TEST_F(Checked, ABoundInputMustStayAsItIs) {
  config.options.bound_inputs = 1;
  config.options.keep_inputs = true;
  ASSERT_EQ(SetUpIn(sizeof arena).code, MIDGE_OK);
  alignas(4) static uint8_t mine[kBytes + 1];
  EXPECT_EQ(midge_bind_input(&interpreter, 0, mine + 1, kBytes).code, MIDGE_MISUSE);
  ASSERT_EQ(midge_bind_input(&interpreter, 0, mine, kBytes).code, MIDGE_OK);
  EXPECT_THAT(ReportOf([](const Reach&) { ++mine[7]; }),
              StartsWith("node 2 (custom \"MyOp\") changed input 0 (tensor 0)."));
}

TEST_F(Checked, DamageStopsEveryLaterInvokeUntilASetUp) {
  const std::string first = ReportOf([](const Reach& r) { Scribble(r.output, kBytes, 1); });
  fault = [](const Reach&) { FAIL() << "it ran again"; };
  midge_reset(&interpreter);
  EXPECT_EQ(Report(), first);
  fault = nullptr;
  SetUpIn(sizeof arena);
  EXPECT_EQ(midge_invoke(&interpreter).code, MIDGE_OK);
}

TEST_F(Checked, FindsAnOutputThatIsLeftUnwritten) {
  written_count = 7;
  EXPECT_THAT(
      Report(midge_find_unwritten(&interpreter)),
      StartsWith("node 2 (custom \"MyOp\") left 12 bytes of its output (tensor 4) unwritten, "
                 "the longest stretch from offset 28."));
  written_count = kCount;
  EXPECT_EQ(midge_find_unwritten(&interpreter).code, MIDGE_OK);
}

TEST_F(Checked, FindsScratchThatIsReadBeforeItIsWritten) {
  fault = [](const Reach& r) { r.output[0] = r.scratch[0]; };
  EXPECT_THAT(Report(midge_find_unwritten(&interpreter)),
              StartsWith("node 2 (custom \"MyOp\") gave different values"));
}

TEST_F(Checked, APlainSetUpHasNoChecks) {
  ASSERT_EQ(midge_setup(&interpreter, &config).code, MIDGE_OK);
  EXPECT_EQ(midge_find_unwritten(&interpreter).code, MIDGE_MISUSE);
  EXPECT_EQ(midge_trace(&interpreter, nullptr, nullptr).code, MIDGE_MISUSE);
  EXPECT_EQ(Damage().kind, MIDGE_NO_DAMAGE);
}

#if defined(__SANITIZE_ADDRESS__)
__attribute__((noinline)) void TheVeryLine(const void* base, size_t offset) {
  static_cast<void>(static_cast<const volatile uint8_t*>(base)[offset]);
}

// Even a read stops there, which no guard could show.
TEST_F(Checked, TheSanitizerStopsAtTheVeryLine) {
  const std::function<void(const Reach&)> faults[] = {
      [](const Reach& r) { TheVeryLine(r.scratch, 20); },
      [](const Reach&) { TheVeryLine(early_tensor, 0); },
      [](const Reach&) { TheVeryLine(counter_state, 0); }};
  for (const auto& planted : faults) {
    fault = planted;
    EXPECT_DEATH(midge_invoke(&interpreter), "use-after-poison.*#0 [^\n]*TheVeryLine");
  }
  fault = [](const Reach& r) { TheVeryLine(r.scratch, 19); };
  EXPECT_EQ(midge_invoke(&interpreter).code, MIDGE_OK);
  // No poison outlasts the invoke.
  std::fill(std::begin(arena), std::end(arena), 0);
}
#endif

}  // namespace
}  // namespace midge
