// A timer interrupt at a model that the main loop runs. It prints "name count" lines for
// test_interrupts.py. The model turns each x into 3 * x + 2.
#include "board.h"
#include "midge/input_buffers.h"
#include "midge/locked_model.hpp"
#include "midge/service.h"
#include "timer.h"

namespace {

constexpr uint32_t kElements = 64, kInferences = 10000, kWindows = 200, kTimerPeriod = 1000;
// Each trial goes on until enough has happened.
constexpr uint32_t kLeastInterrupts = 200;
using Frame = int32_t[kElements];

constexpr const midge::Operator* kOps[] = {midge::op::AddInt32, midge::op::MulInt32};
alignas(16) uint8_t file[4096], arena[4096];
uint32_t file_bytes;
midge::Interpreter interpreter;

void (*volatile on_tick)();
volatile uint32_t ticks, interrupted;
volatile bool is_reading;

void Print(const char* name, uint32_t count) {
  board::Print(name);
  board::Print(" ");
  board::PrintNumber(count);
  board::Print("\n");
}

void Require(bool holds, const char* what) {
  if (holds) return;
  board::Print(what);
  board::Exit(1);
}

void SetUp(uint32_t bound_inputs) {
  midge::Options options{};
  options.bound_inputs = bound_inputs;
  Require(interpreter.Setup(file, file_bytes, kOps, arena, sizeof arena, options).ok(), "set-up");
}

void Fill(void* frame, uint32_t value) {
  for (uint32_t i = 0; i < kElements; ++i) {
    static_cast<volatile int32_t*>(frame)[i] = static_cast<int32_t>(value);
  }
}

// Whether the output comes from inputs that begin with `first` and rise by `slope`.
bool IsResultOf(const int32_t* output, int32_t first, int32_t slope = 0) {
  for (uint32_t i = 0; i < kElements; ++i, first += slope) {
    if (output[i] != 3 * first + 2) return false;
  }
  return true;
}

// Runs the model, and says whether its input was whole.
bool RunsWhole(int32_t slope = 0) {
  Require(interpreter.Invoke().ok(), "invoke");
  const int32_t* output = interpreter.output(0).as<int32_t>();
  return IsResultOf(output, (output[0] - 2) / 3, slope);
}

// Repeats an attempt while the interrupt calls `tick`. It returns how many attempts failed.
template <typename Attempt>
uint32_t Repeat(uint32_t times, void (*tick)(), Attempt attempt) {
  uint32_t failed = 0;
  interrupted = 0;
  on_tick = tick;
  for (uint32_t done = 0; done < times || interrupted < kLeastInterrupts; ++done) {
    is_reading = true;
    failed += attempt() ? 0 : 1;
    is_reading = false;
  }
  on_tick = nullptr;
  return failed;
}

void TryNaiveFrames() {
  static Frame frame;
  SetUp(1);
  Require(interpreter.BindInput(0, frame, sizeof frame).ok(), "bind");
  const auto tick = [] { Fill(frame, ticks); };
  Print("naive_torn", Repeat(kInferences, tick, [] { return RunsWhole(); }));
}

void TryFrames() {
  alignas(8) static uint8_t memory[MIDGE_FRAMES_BYTES(sizeof(Frame), 8)];
  static midge_frames frames;
  static uint32_t written;
  SetUp(1);
  midge_frames_init(&frames, memory, sizeof memory, sizeof(Frame), nullptr);
  // Several frames at a time, so that the writer comes round to every slot that it may use.
  const auto tick = [] {
    for (uint32_t burst = 0; burst <= ticks % 5; ++burst) {
      Fill(midge_frames_begin(&frames), ++written);
      midge_frames_commit(&frames);
    }
  };
  tick();
  uint32_t last = 0, fresh = 0;
  Print("frames_torn", Repeat(kInferences, tick, [&] {
          const midge_frame frame = midge_frames_take(&frames);
          Require(frame.number >= last, "a frame went back");
          fresh += frame.number != last ? 1 : 0;
          last = frame.number;
          return interpreter.BindInput(0, frame.data, sizeof(Frame)).ok() && RunsWhole() &&
                 IsResultOf(interpreter.output(0).as<int32_t>(), static_cast<int32_t>(last));
        }));
  Print("frames_fresh", fresh);
}

void TryWindow() {
  static int32_t ring[kElements + 11], sample;
  static midge_window window;
  SetUp(0);
  const midge_window_config config = {ring, sizeof ring, sizeof sample, kElements, 3, nullptr};
  midge_window_init(&window, &config);
  // At times more than the ring has to spare.
  const auto tick = [] {
    for (uint32_t count = ticks % 16; count != 0; --count, ++sample) {
      midge_window_push(&window, &sample, 1);
    }
  };
  Print("windows_torn", Repeat(kWindows, tick, [&] {
          while (!midge_window_next(&window, interpreter.input(0).data)) {
          }
          return RunsWhole(1);
        }));
}

const midge_port* Port() {
  return midge_port_bare_metal([] { return ticks; });
}

bool RunsGuarded(midge::ModelGuard& guard, uint32_t value) {
  Fill(guard.input(0).data, value);
  return guard.Invoke().ok() &&
         IsResultOf(guard.output(0).as<int32_t>(), static_cast<int32_t>(value));
}

void TryLock() {
  static midge_locked_model locked;
  static uint32_t turned_away;
  midge_locked_model_init(&locked, Port(), interpreter.AsModel());
  const auto tick = [] {
    midge::ModelGuard guard(locked, MIDGE_FOREVER);
    turned_away += guard.ok() ? 0 : 1;
    Require(!guard.ok() || RunsGuarded(guard, 7), "the interrupt's locked run");
  };
  Print("lock_wrong", Repeat(1, tick, [] {
          midge::ModelGuard guard(locked, 0);
          return guard.ok() && RunsGuarded(guard, 9);
        }));
  Print("lock_turned_away", turned_away);
}

struct Job : midge_request {
  Frame in, out;
};

midge_service service;
uint32_t answers;

void Prepare(Job& job, uint32_t value) {
  Fill(job.in, value);
  job.input = job.in;
  job.output = job.out;
  job.input_bytes = job.output_bytes = sizeof(Frame);
  job.done = [](midge_request* request, const midge_status* status) {
    const Job& self = *static_cast<Job*>(request);
    ++answers;
    Require(status->code != MIDGE_OK || IsResultOf(self.out, self.in[0]), "a request's result");
  };
}

void TryService() {
  static midge_served_model model;
  static Job jobs[4], own;
  model.model = interpreter.AsModel();
  const midge_service_config config = {Port(), &model, 1, 2, MIDGE_DROP_OLDEST, 1};
  Require(midge_service_init(&service, &config).code == MIDGE_OK, "the service's init");
  const auto tick = [] {
    for (Job& job : jobs) {
      if (ticks % 4 != 0 || !midge_service_poll(&service, &job)) continue;
      Prepare(job, ticks);
      midge_service_submit(&service, &job);
    }
    if (ticks % 8 == 0) midge_service_cancel(&service, &jobs[3]);
  };
  // The main loop by turns runs a request of its own, and sleeps until the interrupt sends one.
  Repeat(1, tick, [] {
    Prepare(own, ticks + 1000);
    midge_service_run(&service, &own);
    while (midge_service_work(&service, MIDGE_FOREVER) && interrupted < kLeastInterrupts) {
    }
    return true;
  });
  while (midge_service_work(&service, 1)) {
  }
  const midge_model_statistics statistics = midge_service_model_statistics(&service, 0);
  Print("service_accepted", statistics.accepted);
  Print("service_answers", answers);
  Print("service_succeeded", statistics.succeeded);
  Print("service_dropped", statistics.dropped);
  Print("service_cancelled", statistics.cancelled);
}

}  // namespace

extern "C" void SysTick_Handler() {
  ticks = ticks + 1;
  if (is_reading) interrupted = interrupted + 1;
  if (on_tick != nullptr) on_tick();
}

int main() {
  const board::File input = board::File::ForReading("model");
  Require(input.Read(&file_bytes, sizeof file_bytes) && input.Read(file, file_bytes), "the model");
  board::StartTimer(kTimerPeriod);
  TryNaiveFrames();
  TryFrames();
  TryWindow();
  TryLock();
  TryService();
  board::StopTimer();
}
