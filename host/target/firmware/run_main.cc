// Runs jobs that it loads through semihosting, each in an arena of the exact size between guards.
#include <string.h>

#include "board.h"
#include "job_format.h"
#include "program.h"

namespace {

constexpr size_t kGuardBytes = 64;
constexpr uint8_t kGuard = 0x5A;

void Require(bool condition, const char* failure) {
  if (condition) return;
  board::Print(failure);
  board::Exit(1);
}

bool IsGuard(const uint8_t* bytes) {
  for (size_t i = 0; i < kGuardBytes; ++i) {
    if (bytes[i] != kGuard) return false;
  }
  return true;
}

struct Channel {
  void Receive(void* data, size_t size) const {
    Require(jobs.Read(data, size), "the firmware cannot read its job");
  }
  void Send(const void* data, size_t size) const {
    Require(results.Write(data, size), "the firmware cannot write its results");
  }
  void SendStatus(const midge_status& status) const {
    Send(&status, sizeof status);
    if (status.code == MIDGE_MEMORY_DAMAGED) {
      const midge_damage damage = program::Damage();
      Send(&damage, sizeof damage);
    }
    if (status.code != MIDGE_OK) board::Exit(0);
  }

  board::File jobs = board::File::ForReading(midge::kJobsFile);
  board::File results = board::File::ForWriting(midge::kResultsFile);
};

midge_status InvokeWithin(uint32_t stack_limit) {
  constexpr uint32_t kPaint = 0xAAAAAAAA, kWatchedWords = 256;
  if (stack_limit == 0) return program::Invoke();
  volatile uint32_t* const beyond = board::StackPointer() - stack_limit / 4 - kWatchedWords;
  for (uint32_t i = 0; i < kWatchedWords; ++i) beyond[i] = kPaint;
  const midge_status status = program::Invoke();
  for (uint32_t i = 0; i < kWatchedWords; ++i) {
    Require(beyond[i] == kPaint, "the invoke used more stack than its header says");
  }
  return status;
}

void RunStep(const Channel& channel, uint32_t stack_limit) {
  midge_tensor tensor;
  for (size_t k = 0; (tensor = program::Input(k)).data != nullptr; ++k) {
    channel.Receive(tensor.data, tensor.bytes);
  }
  channel.SendStatus(InvokeWithin(stack_limit));
  for (size_t k = 0; (tensor = program::Output(k)).data != nullptr; ++k) {
    channel.Send(tensor.data, tensor.bytes);
  }
}

void RequireRefusal(midge_config config, uint32_t shortfall) {
  const auto needed = static_cast<int32_t>(config.arena_size);
  config.arena_size -= shortfall;
  const midge_status status = program::SetUp(config);
  Require(status.code == MIDGE_ARENA_TOO_SMALL, "set-up did not refuse a smaller arena");
  Require(status.needed == needed, "set-up in a smaller arena did not name the size that works");
  Require(IsGuard(static_cast<uint8_t*>(config.arena) + config.arena_size),
          "set-up wrote past the end of a smaller arena");
}

void RunJob(const Channel& channel, const midge::JobHeader& job) {
  uint8_t* const model = board_free_start;
  uint8_t* const arena = model + (job.model_bytes + 15) / 16 * 16 + kGuardBytes;
  channel.Receive(model, job.model_bytes);
  memset(arena - kGuardBytes, kGuard, job.arena_bytes + 2 * kGuardBytes);

  midge_config config = {model, job.model_bytes, {}, arena, job.arena_bytes, {}};
  config.options.max_loop_turns = job.max_loop_turns;
  if (job.shortfall != 0) RequireRefusal(config, job.shortfall);
  memset(arena, static_cast<int>(job.arena_fill), job.arena_bytes);
  channel.SendStatus(program::SetUp(config));
  for (uint32_t step = 0; step < job.steps; ++step) RunStep(channel, job.stack_limit);
  if (program::FindUnwritten != nullptr && job.steps != 0) {
    const midge_status status = program::FindUnwritten();
    channel.SendStatus(status.code == MIDGE_MEMORY_DAMAGED ? status : midge_status{});
  }

  Require(IsGuard(arena - kGuardBytes), "something wrote before the start of the arena");
  Require(IsGuard(arena + job.arena_bytes), "something wrote past the end of the arena");
  channel.Send("", 1);
}

}  // namespace

int main() {
  const Channel channel;
  for (midge::JobHeader job; channel.jobs.Read(&job, sizeof job);) RunJob(channel, job);
  return 0;
}
