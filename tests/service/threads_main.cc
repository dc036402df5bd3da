// Eight threads at one service, one locked model and one frame buffer, for ThreadSanitizer.
// test_threads.py compiles the models: `first` and `second` share activations.
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include <initializer_list>

#include "first.h"
#include "midge/input_buffers.h"
#include "midge/locked_model.hpp"
#include "midge/service.h"
#include "second.h"
#include "third.h"

namespace {

constexpr uint32_t kThreads = 8, kRequests = 100000, kInFlight = 4, kModels = 3;
constexpr int kElements = FIRST_INPUT_0_ELEMENTS;
constexpr int kCodes = MIDGE_MEMORY_DAMAGED + 1;

void Require(bool holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "failed: %s\n", what);
  _Exit(1);
}

int32_t Expected(uint32_t model, int32_t x) {
  return (x + 1) * static_cast<int32_t>(model + 2) + x;
}

midge_service service;
midge_locked_model locked;
midge_frames frames;

// Its fields are plain, so that the sanitizer checks each hand-over to and from the worker.
struct Job : midge_request {
  int32_t in[kElements], out[kElements];
  int answers;
  uint8_t callback_code;
  bool pending;
};

struct Client {
  uint32_t Random(uint32_t limit) { return static_cast<uint32_t>(rand_r(&seed)) % limit; }

  void Submit(Job& job, int32_t serial) {
    job = {};
    job.model = Random(kModels);
    job.priority = static_cast<int32_t>(Random(4));
    job.deadline = Random(4) == 0 ? 1U << Random(14) : 0;
    for (int i = 0; i < kElements; ++i) job.in[i] = serial * kElements + i;
    job.input = job.in;
    job.output = job.out;
    job.input_bytes = job.output_bytes = sizeof job.in;
    job.done = [](midge_request* request, const midge_status* status) {
      ++static_cast<Job*>(request)->answers;
      static_cast<Job*>(request)->callback_code = status->code;
      // Lets the clients in while other runs are paused, on a machine with few cores.
      if (request->priority == 3 && request->model == 0) sched_yield();
    };
    const midge_status status = midge_service_submit(&service, &job);
    job.pending = status.code == MIDGE_OK;
    Require(job.pending || status.code == MIDGE_QUEUE_FULL, "only a full queue refuses");
    refused += job.pending ? 0 : 1;
  }

  void Collect(Job& job) {
    const uint32_t way = job.pending ? Random(8) : UINT32_MAX;
    if (way == 0) midge_service_cancel(&service, &job);
    while (way == 1 && !midge_service_poll(&service, &job)) sched_yield();
    if (way == 2) midge_service_wait(&service, &job, Random(200));
    Require(midge_service_wait(&service, &job, 60000000), "no request is lost");
    Require(job.answers == (job.pending ? 1 : 0), "each request is answered once");
    if (!job.pending) return;
    Require(job.callback_code == job.status.code, "the callback and the waiter agree");
    ++answers[job.status.code];
    for (int i = 0; i < kElements; ++i) {
      const int32_t expected = job.status.code == MIDGE_OK ? Expected(job.model, job.in[i]) : 0;
      Require(job.out[i] == expected, "each result is the one for its own input");
    }
  }

  void UseLockedModel(int32_t x) {
    midge::ModelGuard guard(locked, MIDGE_FOREVER);
    for (int i = 0; i < kElements; ++i) guard.input(0).as<int32_t>()[i] = x;
    Require(guard.Invoke().ok(), "the locked model runs");
    Require(*guard.output(0).as<int32_t>() == Expected(2, x), "the locked model's result is right");
  }

  void UseFrames() {
    if (index == 0) {
      auto* frame = static_cast<uint32_t*>(midge_frames_begin(&frames));
      frame[0] = frame[1] = ++frame_number;
      midge_frames_commit(&frames);
    } else if (index == 1) {
      const midge_frame frame = midge_frames_take(&frames);
      const auto* words = static_cast<const uint32_t*>(frame.data);
      Require(frame.number >= frame_number, "frames never go back");
      frame_number = frame.number;
      Require(words == nullptr || (words[0] == frame.number && words[1] == frame.number),
              "frames are whole");
    }
  }

  void Run() {
    for (uint32_t serial = index; serial < kRequests; serial += kThreads) {
      Job& job = jobs[Random(kInFlight)];
      Collect(job);
      Submit(job, static_cast<int32_t>(serial));
      if (Random(16) == 0) UseLockedModel(static_cast<int32_t>(serial));
      UseFrames();
    }
    for (Job& job : jobs) Collect(job);
  }

  uint32_t index, seed, refused, frame_number;
  uint32_t answers[kCodes];
  Job jobs[kInFlight];
  pthread_t thread;
};

Client clients[kThreads];
midge_served_model models[kModels];

void SetUp() {
  alignas(16) static uint8_t shared[1024], own[2][THIRD_ARENA_BYTES], frame_memory[32];
  static first_instance first;
  static second_instance second;
  static third_instance third[2];
  first_init_shared(&first, shared, sizeof shared, nullptr, 0);
  second_init_shared(&second, shared, sizeof shared, nullptr, 0);
  for (int i = 0; i < 2; ++i) third_init(&third[i], own[i], sizeof own[i]);
  models[0].model = first_model(&first);
  models[1].model = second_model(&second);
  models[2].model = third_model(&third[0]);
  const midge_service_config config = {midge_port_posix(), models, kModels, 16,
                                       MIDGE_DROP_OLDEST,  1};
  Require(midge_service_init(&service, &config).code == MIDGE_OK, "the service starts");
  midge_locked_model_init(&locked, midge_port_posix(), third_model(&third[1]));
  midge_frames_init(&frames, frame_memory, sizeof frame_memory, 8, nullptr);
}

void Report() {
  midge_model_statistics sum{};
  for (uint32_t model = 0; model < kModels; ++model) {
    const midge_model_statistics one = midge_service_model_statistics(&service, model);
    for (const auto field :
         {&midge_model_statistics::succeeded, &midge_model_statistics::cancelled,
          &midge_model_statistics::expired, &midge_model_statistics::dropped,
          &midge_model_statistics::refused, &midge_model_statistics::overtakes}) {
      sum.*field += one.*field;
    }
  }
  Client seen{};
  for (const Client& client : clients) {
    seen.refused += client.refused;
    for (int code = 0; code < kCodes; ++code) seen.answers[code] += client.answers[code];
  }
  printf("succeeded %u %u\n", seen.answers[MIDGE_OK], sum.succeeded);
  printf("cancelled %u %u\n", seen.answers[MIDGE_CANCELLED], sum.cancelled);
  printf("expired %u %u\n", seen.answers[MIDGE_TIMED_OUT], sum.expired);
  printf("dropped %u %u\n", seen.answers[MIDGE_QUEUE_FULL], sum.dropped);
  printf("refused %u %u\n", seen.refused, sum.refused);
  printf("overtakes %u\n", sum.overtakes);
}

}  // namespace

int main() {
  SetUp();
  pthread_t worker;
  const auto serve = [](void* owner) -> void* {
    midge_service_serve(owner);
    return nullptr;
  };
  const auto run = [](void* client) -> void* {
    static_cast<Client*>(client)->Run();
    return nullptr;
  };
  pthread_create(&worker, nullptr, serve, &service);
  for (uint32_t index = 0; index < kThreads; ++index) {
    clients[index].index = clients[index].seed = index;
    pthread_create(&clients[index].thread, nullptr, run, &clients[index]);
  }
  for (const Client& client : clients) pthread_join(client.thread, nullptr);
  midge_service_stop(&service);
  pthread_join(worker, nullptr);
  Report();
}
