#include <atomic>
#include <thread>

#include "midge/locked_model.hpp"
#include "service/fixture.h"

namespace midge::test {
namespace {

using Order = std::vector<float>;

class Service : public ServiceFixture {
 protected:
  void ServeOne(uint32_t capacity = 8, midge_when_full when_full = MIDGE_REFUSE_NEW) {
    Serve(Load(Adder(1, 4)));
    ASSERT_EQ(Init(capacity, when_full).code, MIDGE_OK);
  }
};

TEST_F(Service, AnswersByPriorityAndThenInOrder) {
  ServeOne();
  for (const auto& [value, priority] : {std::pair{1, 0}, {2, 5}, {3, 0}, {4, 5}, {5, -1}}) {
    Submit(0, static_cast<float>(value), priority);
  }
  EXPECT_FALSE(midge_service_poll(&service, &jobs[1]));
  Drain();
  EXPECT_EQ(answered, (Order{2, 4, 1, 3, 5}));
  for (Job& job : jobs) {
    EXPECT_TRUE(midge_service_poll(&service, &job));
    EXPECT_EQ(job.out[3], job.in[3] + 4);
  }
}

TEST_F(Service, AWaiterThatPreemptsTheWorkerAndAsksAgainIsWokenOncePerAnswer) {
  constexpr int kRequests = 2, kMostPreemptions = 10;
  static std::atomic<int> blockings, wakings;
  static std::atomic<bool> has_ended;
  static const midge_os_object* workers_semaphore;
  blockings = wakings = 0;
  has_ended = false;
  workers_semaphore = &service.wake_;
  port.take = [](midge_os_object* semaphore, uint32_t timeout) {
    if (semaphore != workers_semaphore) ++blockings;
    return midge_port_posix()->take(semaphore, timeout);
  };
  // The worker goes on only once the woken task has blocked again.
  port.give = [](midge_os_object* semaphore) {
    const int before = blockings;
    midge_port_posix()->give(semaphore);
    if (semaphore == workers_semaphore || ++wakings > kMostPreemptions) return;
    while (blockings == before && !has_ended) std::this_thread::yield();
  };
  ServeOne();
  Drain();
  Job& job = Make(0, 1);
  std::thread client([&] {
    for (int i = 0; i < kRequests; ++i) EXPECT_EQ(midge_service_run(&service, &job).code, MIDGE_OK);
    has_ended = true;
  });
  while (blockings == 0) std::this_thread::yield();
  while (!has_ended) midge_service_work(&service, 0);
  client.join();
  EXPECT_EQ(wakings, kRequests);
}

TEST_F(Service, AFullQueueRefusesAndCounts) {
  ServeOne(2);
  Submit(0, 1);
  Submit(0, 2);
  EXPECT_TRUE(Says(midge_service_submit(&service, &Make(0, 3, 9)), MIDGE_QUEUE_FULL, "is full"));
  EXPECT_EQ(midge_service_queue_statistics(&service).depth, 2U);
  Drain();
  EXPECT_EQ(answered, (Order{1, 2}));
  EXPECT_EQ(Statistics().refused, 1U);
  EXPECT_EQ(midge_service_queue_statistics(&service).depth, 0U);
  EXPECT_EQ(midge_service_queue_statistics(&service).greatest_depth, 2U);
}

TEST_F(Service, AFullQueueDropsTheOldestOfTheLowestPriority) {
  ServeOne(3, MIDGE_DROP_OLDEST);
  Submit(0, 1, 5);
  const Job& oldest = Submit(0, 2, 1);
  Submit(0, 3, 1);
  Submit(0, 4, 1);
  EXPECT_EQ(midge_service_submit(&service, &Make(0, 5, 0)).code, MIDGE_QUEUE_FULL);
  Drain();
  EXPECT_EQ(answered, (Order{2, 1, 3, 4}));
  EXPECT_TRUE(Says(oldest.status, MIDGE_QUEUE_FULL, "dropped"));
  EXPECT_EQ(oldest.out[0], 0);
  EXPECT_EQ(Statistics().dropped, 1U);
  EXPECT_EQ(Statistics().refused, 1U);
}

TEST_F(Service, CallbacksThatResubmitIntoAFullQueueDoNotStopTheWork) {
  ServeOne(1, MIDGE_DROP_OLDEST);
  for (int i = 0; i < 3; ++i) {
    Job& job = Make(0, 1);
    job.context = &service;
    job.done = [](midge_request* request, const midge_status*) {
      auto* owner = static_cast<midge_service*>(request->context);
      EXPECT_FALSE(midge_service_poll(owner, request));
      EXPECT_FALSE(midge_service_wait(owner, request, MIDGE_FOREVER));
      EXPECT_TRUE(Says(midge_service_run(owner, request), MIDGE_MISUSE, "blocks"));
      EXPECT_EQ(midge_service_submit(owner, request).code, MIDGE_OK);
    };
    midge_service_submit(&service, &job);
  }
  Work(40);
  EXPECT_EQ(Statistics().succeeded, 10U);
}

TEST_F(Service, TheCallbackMayDestroyItsRequest) {
  ServeOne();
  auto* job = new Job(Make(0, 1));
  job->done = [](midge_request* request, const midge_status*) {
    delete static_cast<Job*>(request);
  };
  midge_service_submit(&service, job);
  Drain();
  EXPECT_EQ(Statistics().succeeded, 1U);
}

TEST_F(Service, CancelsWhatWaitsAndWhatRuns) {
  ServeOne();
  Job &running = Submit(0, 1), &waiting = Submit(0, 2), &last = Submit(0, 3);
  Work(2);
  for (Job* job : {&running, &waiting, &waiting}) midge_service_cancel(&service, job);
  EXPECT_TRUE(Says(midge_service_submit(&service, &waiting), MIDGE_BUSY, "awaits"));
  Drain();
  midge_service_cancel(&service, &last);
  EXPECT_EQ(answered, (Order{2, 1, 3}));
  EXPECT_EQ(running.status.code, MIDGE_CANCELLED);
  EXPECT_EQ(running.status.detail, 0);
  EXPECT_EQ(waiting.status.code, MIDGE_CANCELLED);
  EXPECT_EQ(Statistics().cancelled, 2U);
  EXPECT_EQ(midge_service_run(&service, &last).code, MIDGE_OK);
  EXPECT_EQ(last.out[0], 7);
}

TEST_F(Service, ResetsStateThatACancelledRunReached) {
  Serve(Load(Accumulator()));
  Init();
  EXPECT_EQ(Result(0, 1), 1);
  EXPECT_EQ(Result(0, 2), 3);
  Job& job = Submit(0, 10);
  Work(1);
  midge_service_cancel(&service, &job);
  EXPECT_EQ(Result(0, 4), 4);
  EXPECT_EQ(job.status.detail, 1);
  job.reset = true;
  midge_service_run(&service, &job);
  EXPECT_EQ(job.out[0], 10);
}

TEST_F(Service, DeadlinesHoldAcrossTheClocksWrap) {
  ServeOne();
  clock = UINT32_MAX - 1;
  for (const uint32_t deadline : {2U, 1U, 6U}) {
    Job& job = Make(0, static_cast<float>(deadline));
    job.deadline = deadline;
    midge_service_submit(&service, &job);
  }
  Drain();
  EXPECT_EQ(answered, (Order{1, 2, 6}));
  EXPECT_TRUE(Says(jobs[0].status, MIDGE_TIMED_OUT, "deadline"));
  EXPECT_EQ(jobs[1].status.code, MIDGE_TIMED_OUT);
  EXPECT_EQ(jobs[2].status.code, MIDGE_OK);
  EXPECT_EQ(Statistics().expired, 2U);
  EXPECT_EQ(Statistics().started, 2U);
  EXPECT_EQ(Statistics().longest_wait, 3U);
}

TEST_F(Service, TimesRunsWithoutTheirOvertakers) {
  midge_monitor ticker = {[](midge_monitor*, midge_event* event) {
                            if (event->moment == MIDGE_STEP_ENDS) clock += 10;
                          },
                          nullptr};
  midge_monitor second_ticker = ticker;
  Serve(Load(Adder(1, 4)));
  Serve(Load(Adder(10, 2)));
  ASSERT_TRUE(loaded[0].interpreter.Attach(&ticker).ok());
  ASSERT_TRUE(loaded[1].interpreter.Attach(&second_ticker).ok());
  Init();
  const Job& slow = Submit(0, 1);
  Work(2);
  Submit(1, 2, 0);
  const Job& urgent = Submit(1, 3, 1);
  Drain();
  EXPECT_EQ(answered, (Order{3, 1, 2}));
  EXPECT_EQ(slow.out[0], 5);
  EXPECT_EQ(urgent.out[0], 23);
  EXPECT_EQ(Statistics(1).overtakes, 1U);
  EXPECT_EQ(Statistics(0).longest_run, 40U);
  EXPECT_EQ(Statistics(1).total_run, 40U);
  EXPECT_EQ(Statistics(1).total_wait, 44U);
}

TEST_F(Service, ARunThatSharesActivationsIsNotOvertakenButInheritsThePriority) {
  Serve(Load(Adder(1, 4), true));
  Serve(Load(Adder(10, 2), true));
  Serve(Load(Adder(100, 4)));
  ASSERT_EQ(Init().code, MIDGE_OK);
  const Job& low = Submit(0, 1, 0);
  Work(1);
  const Job& medium = Submit(2, 2, 1);
  Work(1);
  const Job& high = Submit(1, 3, 2);
  Drain();
  EXPECT_EQ(answered, (Order{1, 3, 2}));
  EXPECT_EQ((Order{low.out[0], medium.out[0], high.out[0]}), (Order{5, 402, 23}));
}

TEST_F(Service, AWaitThatRunsOutLeavesTheRequestPending) {
  ServeOne();
  port.ticks = [] { return ++clock; };
  const Job& job = Submit(0, 1);
  EXPECT_FALSE(midge_service_wait(&service, &job, 1));
  EXPECT_TRUE(midge_service_wait(&service, &job, 1000));
  EXPECT_EQ(job.out[0], 5);
}

TEST_F(Service, StopAnswersEverything) {
  ServeOne();
  Submit(0, 1);
  Submit(0, 2);
  Work(1);
  midge_service_stop(&service);
  midge_service_serve(&service);
  EXPECT_EQ(Statistics().cancelled, 2U);
  EXPECT_TRUE(Says(midge_service_submit(&service, &Make(0, 3)), MIDGE_CANCELLED, "stopped"));
  EXPECT_TRUE(loaded[0].interpreter.Invoke().ok());
}

TEST_F(Service, HooksTakeThePlaceOfBuffers) {
  ServeOne();
  midge_request request{};
  request.write_inputs = [](midge_request*, midge_model model) {
    *static_cast<float*>(model.calls->input(model.instance, 0).data) = 7;
    return true;
  };
  request.read_outputs = [](midge_request*, midge_model model) {
    return *static_cast<float*>(model.calls->output(model.instance, 0).data) == 11;
  };
  EXPECT_EQ(midge_service_run(&service, &request).code, MIDGE_OK);
  request.write_inputs = [](midge_request*, midge_model) { return false; };
  EXPECT_TRUE(Says(midge_service_run(&service, &request), MIDGE_BAD_DATA, "returned false"));
}

TEST_F(Service, SeveralTensorsLieOneAfterAnother) {
  TestModel model;
  const int32_t a = model.Tensor({3}), b = model.Tensor({1});
  const int32_t sum = model.Node(BuiltinCode::ADD, {a, b}, model.Tensor({3}));
  const int32_t twice = model.Node(BuiltinCode::ADD, {b, b}, model.Tensor({1}));
  Serve(Load(model.Finish({a, b}, {twice, sum})));
  Init();
  Job& job = Make(0, 0);
  job.in = {1, 2, 3, 10};
  midge_service_run(&service, &job);
  EXPECT_EQ(job.out, (Four{20, 11, 12, 13}));
}

TEST_F(Service, RefusesBadRequestsBeforeTheyReachTheState) {
  EXPECT_TRUE(Says(midge_service_run(&service, &Make(0, 1)), MIDGE_MISUSE, "init"));
  Serve(Load(Accumulator()));
  Init();
  EXPECT_TRUE(Says(midge_service_run(&service, &Make(1, 1)), MIDGE_MISUSE, "names model"));
  Job &short_input = Make(0, 1), &no_output = Make(0, 1);
  short_input.input_bytes = 15;
  no_output.output = nullptr;
  EXPECT_TRUE(Says(midge_service_run(&service, &short_input), MIDGE_MISUSE, "of input"));
  EXPECT_EQ(std::pair(short_input.status.needed, short_input.status.found), std::pair(16, 15));
  EXPECT_TRUE(Says(midge_service_run(&service, &no_output), MIDGE_MISUSE, "for output"));
  EXPECT_EQ(Statistics().failed, 2U);
  EXPECT_EQ(Result(0, 5), 5);

  char text[80];
  loaded[0].interpreter.Describe({no_output.status}, text, sizeof text);
  EXPECT_NE(strstr(text, "broke a rule"), nullptr) << text;
}

TEST_F(Service, RefusesBadConfigurations) {
  EXPECT_TRUE(Says(Init(), MIDGE_MISUSE, "missing"));
  Serve(Load(Adder(1, 1)));
  EXPECT_TRUE(Says(Init(0), MIDGE_MISUSE, "capacity"));
  EXPECT_TRUE(Says(Init(MIDGE_MAX_QUEUE_CAPACITY + 1), MIDGE_MISUSE, "capacity"));

  Loaded& second = loaded.emplace_back(Adder(2, 1));
  Serve(second);
  EXPECT_EQ(Init().code, MIDGE_MISUSE);
  const Status too_small =
      second.interpreter.Setup(second.file.data(), second.file.size(), kOps, second.arena, 16);
  EXPECT_EQ(Init().reason, too_small.reason);
  EXPECT_EQ(midge_sharing_describe(&too_small), nullptr);
  ASSERT_TRUE(
      second.interpreter.Setup(second.file.data(), second.file.size(), kOps, loaded[0].arena, 4096)
          .ok());
  EXPECT_TRUE(Says(Init(), MIDGE_MISUSE, "overlap"));
}

TEST_F(Service, AWaiterLendsItsPriorityUntilItsAnswerOrItsTimeout) {
  static std::atomic<int32_t> worker_priority;
  static void* worker;
  worker = port.current_task();
  worker_priority = 2;
  port = *midge_port_posix();
  port.priority = [](void* task) { return task == worker ? worker_priority.load() : 7; };
  port.set_priority = [](void*, int32_t priority) { worker_priority = priority; };
  ServeOne();
  midge_service_set_worker(&service, worker);
  const Job& job = Submit(0, 1);
  std::thread([&] { EXPECT_FALSE(midge_service_wait(&service, &job, 1000)); }).join();
  EXPECT_EQ(worker_priority, 2);

  std::thread waiter([&] { EXPECT_TRUE(midge_service_wait(&service, &job, MIDGE_FOREVER)); });
  for (int nap = 0; nap < 10000 && worker_priority != 7; ++nap) usleep(1000);
  Work(3);
  EXPECT_EQ(worker_priority, 7);
  Work(1);
  waiter.join();
  EXPECT_EQ(worker_priority, 2);
}

class Swap : public Service {
 protected:
  void SetUp() override { ServeOne(); }

  midge_status Try(const midge_update& update) {
    Job& trial = Make(0, 1);
    if (midge_service_swap(&service, &trial, &update).code == MIDGE_OK) Drain();
    return trial.status;
  }

  static midge_update To(Loaded& model) {
    midge_update update{};
    update.model = model.interpreter.AsModel();
    return update;
  }

  void ExpectOldModel() {
    EXPECT_EQ(Result(0, 1), 5);
    EXPECT_EQ(Statistics().swaps, 0U);
  }
};

TEST_F(Swap, TakesEffectInItsTurn) {
  const Four expected = {21, 21, 21, 21};
  midge_update update = To(Load(Adder(10, 2)));
  update.file = "123456789";
  update.file_bytes = 9;
  update.file_crc = 0xCBF43926;
  update.expected_output = expected.data();
  update.expected_bytes = sizeof expected;
  const Job& before = Submit(0, 2);
  Work(1);
  Job& trial = Make(0, 1, 9);
  trial.output = nullptr;
  ASSERT_EQ(midge_service_swap(&service, &trial, &update).code, MIDGE_OK);
  const Job& after = Submit(0, 3);
  Drain();
  EXPECT_EQ(trial.status.code, MIDGE_OK);
  EXPECT_EQ((Order{before.out[0], after.out[0]}), (Order{6, 23}));
  EXPECT_EQ(Statistics().swaps, 1U);
}

TEST_F(Swap, TheTrialLeavesNoTraceInTheState) {
  ASSERT_EQ(Try(To(Load(Accumulator()))).code, MIDGE_OK);
  EXPECT_EQ(Result(0, 5), 5);
}

TEST_F(Swap, ABadModelLeavesTheOldOneServing) {
  Loaded& good = Load(Adder(10, 2));
  midge_update update = To(good);
  update.file = good.file.data();
  update.file_bytes = good.file.size();
  EXPECT_TRUE(Says(Try(update), MIDGE_INVALID_MODEL, "CRC"));

  const Four wrong = {21, 21, 21, 22};
  update = To(good);
  update.expected_output = wrong.data();
  update.expected_bytes = sizeof wrong;
  EXPECT_TRUE(Says(Try(update), MIDGE_INVALID_MODEL, "expected output"));
  update.expected_bytes = 4;
  EXPECT_EQ(Try(update).code, MIDGE_MISUSE);

  EXPECT_TRUE(Says(Try(To(Load(Adder(1, 1, {2, 2})))), MIDGE_UNSUPPORTED, "shape"));
  EXPECT_TRUE(Says(Try(To(loaded[0])), MIDGE_MISUSE, "overlaps"));
  EXPECT_TRUE(Says(Try({}), MIDGE_MISUSE, "missing"));

  good.file.resize(good.file.size() / 2);
  ASSERT_FALSE(good.SetUp().ok());
  EXPECT_EQ(Try(To(good)).code, MIDGE_INVALID_MODEL);
  ExpectOldModel();
}

TEST_F(Swap, NewQuantisationNeedsConsent) {
  static const midge_model_calls* real;
  midge_update update = To(Load(Adder(10, 2)));
  real = update.model.calls;
  midge_model_calls rescaled = *real;
  rescaled.output = [](const void* instance, size_t index) {
    midge_tensor tensor = real->output(instance, index);
    tensor.scale = 0.5F;
    return tensor;
  };
  update.model.calls = &rescaled;
  EXPECT_TRUE(Says(Try(update), MIDGE_UNSUPPORTED, "scale"));
  ExpectOldModel();
  update.allow_new_quantisation = true;
  EXPECT_EQ(Try(update).code, MIDGE_OK);
}

TEST_F(Swap, ACancelledTrialLeavesTheOldOneServing) {
  const midge_update update = To(Load(Adder(10, 3)));
  Job& trial = Make(0, 1);
  midge_service_swap(&service, &trial, &update);
  Work(1);
  midge_service_cancel(&service, &trial);
  ExpectOldModel();
  EXPECT_EQ(trial.status.code, MIDGE_CANCELLED);
}

TEST_F(Swap, TheWorkerSetsUpOnlyWhileNothingRuns) {
  Serve(Load(Adder(100, 4), true));
  Init();
  const Job& running = Submit(1, 1);
  Work(2);
  midge_update update = To(loaded.emplace_back(Adder(10, 2)));
  update.set_up = [](midge_request* request) -> midge_status {
    auto& self = *static_cast<decltype(this)>(request->context);
    memset(self.shared, 0xFF, sizeof self.shared);
    return self.loaded.back().SetUpSharing({self.shared, sizeof self.shared});
  };
  Job& trial = Make(0, 1, 9);
  trial.context = this;
  midge_service_swap(&service, &trial, &update);
  Drain();
  EXPECT_EQ(running.out[0], 401);
  EXPECT_EQ(Result(0, 1), 21);
}

using Lock = ServiceFixture;

TEST_F(Lock, AGuardKeepsOthersOutUntilItEnds) {
  midge_locked_model locked{};
  EXPECT_TRUE(Says(midge_lock(&locked, 0), MIDGE_MISUSE, "init"));
  midge_locked_model_init(&locked, &port, Load(Adder(1, 2)).interpreter.AsModel());
  {
    ModelGuard guard(locked, 0);
    *guard.input(0).as<float>() = 5;
    EXPECT_TRUE(Says(ModelGuard(locked, MIDGE_FOREVER).status(), MIDGE_BUSY, "holds"));
    std::thread([&] {
      const uint32_t began = midge_port_posix()->ticks();
      ModelGuard late(locked, 5000);
      EXPECT_GE(midge_port_posix()->ticks() - began, 5000U);
      EXPECT_EQ(late.input(0).data, nullptr);
      EXPECT_TRUE(Says(late.Invoke(), MIDGE_TIMED_OUT, "held"));
      EXPECT_TRUE(Says(midge_unlock(&locked), MIDGE_MISUSE, "only the task"));
    }).join();
    ASSERT_TRUE(guard.Invoke().ok());
    EXPECT_EQ(*guard.output(0).as<float>(), 7);
  }
  std::thread([&] { EXPECT_TRUE(ModelGuard(locked, 0).ok()); }).join();
  port.current_task = []() -> void* { return nullptr; };
  EXPECT_TRUE(Says(midge_lock(&locked, 0), MIDGE_MISUSE, "an interrupt"));
}

}  // namespace
}  // namespace midge::test
