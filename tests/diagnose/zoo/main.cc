// Each boot reports the last one's crash, and then runs the next exhibit until that resets the
// core.
#include "board.h"
#include "diagnose/zoo/faults.h"
#include "midge/bisect.h"
#include "midge/crash.h"
#include "midge/mpu.h"
#include "timer.h"

#if defined(__riscv) || __ARM_ARCH == 6
#define ZOO_HAS_MPU 0
#else
#define ZOO_HAS_MPU 1
#endif

MIDGE_NO_INIT midge_crash_memory midge_crash;
#ifdef __riscv
MIDGE_CRASH_HANDLER(Trap_Handler)
void midge_crash_restart() { board::Reset(); }
#else
MIDGE_CRASH_HANDLER(HardFault_Handler)
#endif

namespace zoo {
namespace {

// The emulator's RAM starts as zeros.
MIDGE_NO_INIT uint32_t next_exhibit;
MIDGE_NO_INIT midge_bisection bisection;
MIDGE_NO_INIT uint32_t log_memory[MIDGE_LOG_WORDS(64)];

alignas(32) uint8_t memory[8192];
midge_mpu mpu;
midge_log event_log;

void PrintLine(void* /*context*/, const char* line) { board::Print(line); }

void Report(const char* name, uint32_t value) {
  board::Print(name);
  board::Print(" ");
  board::PrintNumber(value);
  board::Print("\n");
}

void Require(const midge_status& status) {
  if (status.code == MIDGE_OK) return;
  Report("unexpected status", status.code);
  board::Exit(1);
}

// These boards answer at addresses below the stack, where a chip would fault.
#ifdef __riscv
void GuardStack() {
  const uintptr_t page = reinterpret_cast<uintptr_t>(board_stack_limit) - 4096;
  asm volatile(
      ".option push\n.option arch, +zicsr\ncsrw pmpaddr0, %0\ncsrw pmpcfg0, %1\n.option pop"
      :
      : "r"((page | 2047) >> 2), "r"(0x98));
}
#elif !ZOO_HAS_MPU
void GuardStack() {
  constexpr uint32_t kRegion0 = 0x10, kForbid4Kb = 11 << 1 | 1, kOnWithDefaultMap = 5;
  auto* control = reinterpret_cast<volatile uint32_t*>(0xE000ED94);
  control[2] = (reinterpret_cast<uintptr_t>(board_stack_limit) - 4096) | kRegion0;
  control[3] = kForbid4Kb;
  control[0] = kOnWithDefaultMap;
}
#endif

// Sets the model up as a careful firmware would, and shows that it runs cleanly.
void Start(bool checked) {
  arena = {memory, checked ? sizeof memory - 64 : model::ArenaBytes()};
#if ZOO_HAS_MPU
  const midge_mpu_config config = {0xFE, memory, MIDGE_MPU_BYTES(arena.bytes), board_stack_limit};
  if (const char* refusal = midge_mpu_protect(&mpu, &config)) {
    board::Print(refusal);
    board::Exit(1);
  }
  arena = mpu.arena;
#else
  GuardStack();
#endif
  Require(model::SetUp(arena, checked));
  Require(model::Attach(midge_crash_monitor(0)));
  if (ZOO_HAS_MPU) Require(model::Attach(&mpu.monitor));
  const midge_model model = model::Get();
  layout = model.calls->layout(model.instance);
  Require(model::Invoke());
}

void InNode(Fault* fault) {
  Start(false);
  // This leaves interrupts unmasked on RISC-V too, as a firmware has them during an invoke.
  board::StartTimer(1 << 23);
  board::StopTimer();
  armed = fault;
  Report("survived", model::Invoke().code);
}

void Checked(Fault* fault) {
  Start(true);
  armed = fault;
  Report("failed", model::Invoke().code != MIDGE_OK);
  char text[400];
  model::DescribeDamage(text, sizeof text);
  board::Print(text);
  board::Print("\n");
}

void AfterInvoke(Fault* fault) {
  Start(false);
  fault({});
  Report("survived", 0);
}

void InSlices(Fault* fault) {
  Start(false);
  armed = fault;
  midge_run run = {};
  const midge_model model = model::Get();
  while (model.calls->invoke_for(model.instance, &run, 1).code == MIDGE_PAUSED) {
  }
}

void ResetWhilePaused(Fault* /*fault*/) {
  Start(false);
  midge_run run = {};
  const midge_model model = model::Get();
  Report("paused", model.calls->invoke_for(model.instance, &run, 1).code == MIDGE_PAUSED);
}

void Skipped(Fault* fault) {
  Start(false);
  static constexpr midge_node_id kCulprit[] = {{0, 2}};
  midge_skipper skipper;
  Require(model::Attach(midge_skip_nodes(&skipper, kCulprit, 1)));
  armed = fault;
  Report("survived", model::Invoke().code);
}

void Bisected(Fault* fault) {
  midge_monitor* trial = midge_bisect_next(&bisection);
  if (trial == nullptr) {
    const midge_bisect_result result = midge_bisect_result_of(&bisection);
    Report("outcome", result.outcome);
    Report("trigger", static_cast<uint32_t>(result.trigger.node));
    Report("origin", static_cast<uint32_t>(result.origin.node));
    Report("trials", result.trials);
    midge_bisect_forget(&bisection);
    return;
  }
  --next_exhibit;
  Start(false);
  // The trials' records would only fill the output.
  midge_crash.record[0] = 0;
  Require(model::Attach(trial));
  armed = fault;
  model::Invoke();
  midge_bisect_pass(&bisection);
}

// The interrupt writes in the middle of the task's writes, and then a node crashes.
void Logged(Fault* fault) {
  static volatile int32_t ticks;
  Start(false);
  on_tick = [] {
    midge_log_write(&event_log, "tick", ticks);
    ticks = ticks + 1;
  };
  board::StartTimer(200);
  static uint32_t given, lost;
  const auto count_losses = [](void*, const char* line) {
    if (line[1] != ' ') return;
    uint32_t count = 0;
    for (line += sizeof "# lost"; *line != '\n'; ++line) count = 10 * count + (*line - '0');
    lost += count;
  };
  int32_t written = 0;
  while (ticks < 300) {
    for (int i = 0; i < 16; ++i) midge_log_write(&event_log, "task", written++);
    given += midge_log_drain(&event_log, count_losses, nullptr);
  }
  on_tick = nullptr;
  board::StopTimer();
  given += midge_log_drain(&event_log, count_losses, nullptr);
  midge_log_write(&event_log, "to no debugger", written++);
  given += midge_log_drain(&event_log, midge_itm_sink, MIDGE_ITM_PORT(0));
  Report("written", static_cast<uint32_t>(written + ticks));
  Report("given", given);
  Report("lost", lost);

  midge_run_logger logger;
  Require(model::Attach(midge_log_runs(&logger, &event_log)));
  midge_log_write(&event_log, "frame", -42);
  armed = fault;
  model::Invoke();
}

// An interrupt, at a different point of the task's write each time, writes the whole ring.
void Lapped(Fault* /*fault*/) {
  constexpr uint32_t kEntries = 4;
  static uint32_t words[MIDGE_LOG_WORDS(kEntries)];
  static midge_log ring;
  static volatile bool lapped;
  midge_log_open(&ring, words, sizeof words, nullptr);
  const auto drain = [] {
    return midge_log_drain(
        &ring, [](void*, const char*) {}, nullptr);
  };
  on_tick = [] {
    board::StopTimer();
    for (uint32_t i = 0; i < kEntries; ++i) midge_log_write(&ring, "lap", 0);
    lapped = true;
  };
  uint32_t gaps = 0;
  for (uint32_t period = 100; period < 300; ++period) {
    lapped = false;
    board::StartTimer(period);
    while (!lapped) midge_log_write(&ring, "task", 0);
    gaps += kEntries - drain();
  }
  Report("gaps", gaps);
}

void DumpRam(const Reach& /*reach*/) {
  // The emulator's own reads obey the guards.
  midge_mpu_release(&mpu);
  const auto* start = reinterpret_cast<const uint8_t*>(board_stack_limit);
  board::File::ForWriting("ram.bin").Write(start, static_cast<size_t>(board_free_start - start));
  armed = nullptr;
}

#if ZOO_HAS_MPU
// What is refused, and what becomes of a region of the application's that covers all the RAM.
void MpuRules(Fault* /*fault*/) {
  const auto reg = [](uintptr_t offset) -> volatile uint32_t& {
    return *reinterpret_cast<volatile uint32_t*>(0xE000ED90 + offset);
  };
  constexpr uintptr_t kNumber = 8, kBase = 12, kAttributes = 16;
  const auto ram = reinterpret_cast<uintptr_t>(board_stack_limit);
  const auto attempt = [](uint32_t regions, size_t bytes, void* stack_limit) {
    const midge_mpu_config config = {regions, memory, bytes, stack_limit};
    const char* refusal = midge_mpu_protect(&mpu, &config);
    board::Print(refusal != nullptr ? refusal : "accepted");
    board::Print("\n");
  };
  attempt(0x07, 1024, nullptr);
  attempt(0xFF000000, 1024, nullptr);
  attempt(0xFF, 64, nullptr);
  attempt(0xFF, 1024, board_stack_top);
  Require(model::SetUp({memory, sizeof memory}, false));
  Report("attached", model::Attach(&mpu.monitor).code == MIDGE_OK);

  constexpr uint32_t kUncached16Mb = 3 << 24 | 1 << 19 | 23 << 1 | 1;
  const uint32_t own = __ARM_ARCH == 8 ? (ram + 0xFFFFE0) | 1 : kUncached16Mb;
  reg(kNumber) = 1;
  reg(kBase) = ram;
  reg(kAttributes) = own;
  attempt(0xFD, 1024, nullptr);
  attempt(0xFC, 1024, nullptr);
  reg(kNumber) = 2;
  Report("uncached", (reg(kAttributes) >> 16 & 0x3F) == 8);
  midge_mpu_release(&mpu);
  reg(kNumber) = 1;
  Report("kept", reg(kAttributes) == own);
}
#endif

struct Exhibit {
  const char* name;
  void (*show)(Fault* fault);
  Fault* fault;
};

constexpr Exhibit kExhibits[] = {
    {"past_output", Checked, WritePastOutput},
    {"past_scratch", Checked, WritePastScratch},
    {"before_output", Checked, WriteBeforeOutput},
    {"persistent", Checked, DamageKeeper},
    {"bites_later", InNode, DamageKeeper},
    {"wild_pointer", InNode, WriteWildly},
    {"null_function", InNode, CallNull},
    {"stack_overflow", InNode, Recurse},
    {"broken_stack", InNode, BreakStackPointer},
    {"trap", InNode, Trap},
    {"interrupt", InNode, AwaitFaultyInterrupt},
    {"watchdog", InNode, Hang},
    {"assertion", InNode, Assert},
    {"application", AfterInvoke, WriteWildly},
    {"sliced", InSlices, WriteWildly},
#ifndef __riscv
    {"unaligned", InNode, LoadUnaligned},
    {"early_warning", InNode, WarnEarly},
    {"other_task", InNode, FaultOnAnotherStack},
#endif
#if ZOO_HAS_MPU
    {"own_handler", InNode, DivideUnderOwnHandler},
    {"plan_write", InNode, WritePlan},
    {"past_arena", InNode, WritePastArena},
    {"before_arena", InNode, WriteBeforeArena},
    {"execute_arena", InNode, ExecuteOutput},
    {"plan_write_when_idle", AfterInvoke, WritePlan},
    {"mpu_rules", MpuRules, nullptr},
#endif
    {"paused", ResetWhilePaused, nullptr},
    {"skipped", Skipped, WriteWildly},
    {"bisect_direct", Bisected, WriteWildly},
    {"bisect_later", Bisected, DamageKeeper},
    {"bisect_hang", Bisected, Hang},
    {"bisect_nothing", Bisected, nullptr},
    {"log_lapped", Lapped, nullptr},
    {"log", Logged, WriteWildly},
    {"dump", InNode, DumpRam},
};

}  // namespace
}  // namespace zoo

int main() {
  using namespace zoo;
  if (midge_crash_recover()) midge_crash_print(PrintLine, nullptr);
  midge_crash_begin(board_code_start, board_code_end);
  midge_log_open(&event_log, log_memory, sizeof log_memory, nullptr);
  midge_log_drain(&event_log, PrintLine, nullptr);
  if (next_exhibit == sizeof kExhibits / sizeof *kExhibits) return 0;

  const Exhibit& exhibit = kExhibits[next_exhibit++];
  board::Print("exhibit ");
  board::Print(exhibit.name);
  board::Print("\n");
  exhibit.show(exhibit.fault);
  board::Reset();
}
