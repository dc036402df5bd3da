// A service that the test itself works, one yield point at a time, on a clock that the test sets.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <deque>

#include "core/test_model.h"
#include "midge/custom.hpp"
#include "midge/midge.hpp"
#include "midge/service.h"

namespace midge::test {

using Four = std::array<float, 4>;

struct RunningSum {
  static constexpr OperatorId kId = Named("RunningSum");

  bool Prepare(Preparation& node) {
    node.ReserveState(sizeof(Four));
    return true;
  }

  void Invoke(Input<float> x, Output<float> y, State<float> total) const {
    for (size_t i = 0; i < y.size(); ++i) y[i] = total[i] += x[i];
  }
};

inline const Operator* const kOps[] = {op::AddFloat32, OperatorOf<RunningSum>()};

// Adds `addend` to its input, `steps` times over.
inline std::vector<uint8_t> Adder(float addend, int steps, const TestModel::Indices& shape = {4}) {
  TestModel model;
  const int32_t x = model.Tensor(shape);
  int32_t y = x;
  for (int step = 0; step < steps; ++step) {
    y = model.Node(BuiltinCode::ADD, {y, model.Tensor({1}, {addend})}, model.Tensor(shape));
  }
  return model.Finish({x}, {y});
}

// Outputs the sum of all its inputs so far, and takes two more steps to do so.
inline std::vector<uint8_t> Accumulator() {
  TestModel model;
  const int32_t x = model.Tensor({4});
  int32_t y = model.Node(BuiltinCode::CUSTOM, {x}, model.Tensor({4}), 1, "RunningSum");
  for (int step = 0; step < 2; ++step) {
    y = model.Node(BuiltinCode::ADD, {y, model.Tensor({1}, {0})}, model.Tensor({4}));
  }
  return model.Finish({x}, {y});
}

struct Loaded {
  explicit Loaded(std::vector<uint8_t> bytes) : file(std::move(bytes)) {}

  Status SetUp() { return interpreter.Setup(file.data(), file.size(), kOps, arena, sizeof arena); }
  Status SetUpSharing(midge_span region) {
    return interpreter.Setup(file.data(), file.size(), kOps, arena, sizeof arena, {region});
  }

  std::vector<uint8_t> file;
  alignas(16) uint8_t arena[4096] = {};
  Interpreter interpreter;
};

struct Job : midge_request {
  Four in{}, out{};
  std::vector<float>* log = nullptr;
};

class ServiceFixture : public testing::Test {
 protected:
  ServiceFixture() {
    clock = 0;
    port.ticks = [] { return clock; };
    port.has_one_task = true;
  }

  Loaded& Load(std::vector<uint8_t> file, bool shares = false) {
    Loaded& model = loaded.emplace_back(std::move(file));
    EXPECT_TRUE((shares ? model.SetUpSharing({shared, sizeof shared}) : model.SetUp()).ok());
    return model;
  }

  void Serve(Loaded& model) { served.emplace_back().model = model.interpreter.AsModel(); }

  // A slice of one cycle runs one step.
  midge_status Init(uint32_t capacity = 8, midge_when_full when_full = MIDGE_REFUSE_NEW) {
    const midge_service_config config = {&port,    served.data(), served.size(),
                                         capacity, when_full,     1};
    return midge_service_init(&service, &config);
  }

  // Its input is all `value`, which its answer adds to `answered`.
  Job& Make(uint32_t model, float value, int32_t priority = 0) {
    Job& job = jobs.emplace_back();
    job.model = model;
    job.priority = priority;
    job.in.fill(value);
    job.input = job.in.data();
    job.output = job.out.data();
    job.input_bytes = job.output_bytes = sizeof(Four);
    job.log = &answered;
    job.done = [](midge_request* request, const midge_status*) {
      const auto& self = static_cast<Job&>(*request);
      self.log->push_back(self.in[0]);
    };
    return job;
  }

  Job& Submit(uint32_t model, float value, int32_t priority = 0) {
    Job& job = Make(model, value, priority);
    EXPECT_EQ(midge_service_submit(&service, &job).code, MIDGE_OK);
    return job;
  }

  // The first output, or -1 after a failure.
  float Result(uint32_t model, float value) {
    Job& job = Make(model, value);
    return midge_service_run(&service, &job).code == MIDGE_OK ? job.out[0] : -1;
  }

  void Work(int slices) {
    for (; slices > 0; --slices, ++clock) ASSERT_TRUE(midge_service_work(&service, 0));
  }

  void Drain() {
    while (midge_service_work(&service, 0)) ++clock;
  }

  midge_model_statistics Statistics(uint32_t model = 0) {
    return midge_service_model_statistics(&service, model);
  }

  static inline uint32_t clock;
  midge_port port = *midge_port_posix();
  midge_service service{};
  alignas(16) uint8_t shared[2048] = {};
  std::deque<Loaded> loaded;
  std::vector<midge_served_model> served;
  std::deque<Job> jobs;
  std::vector<float> answered;
};

inline testing::AssertionResult Says(const midge_status& status, midge_code code,
                                     const char* words) {
  const char* sentence = midge_sharing_describe(&status);
  if (status.code == code && sentence != nullptr && strstr(sentence, words) != nullptr) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << "code " << int{status.code} << ": " << (sentence != nullptr ? sentence : "the model's");
}

}  // namespace midge::test
