#include "diagnose/zoo/faults.h"

#include "board.h"
#include "midge/crash.h"
#include "timer.h"

namespace zoo {
namespace {

constexpr uintptr_t kNowhere = 0xD0000000;

uint32_t* kept_by_keeper;  // A pointer that should never have been held on to.
void (*volatile callback)();
volatile uint32_t zero;

// Not a function, so that each access belongs to the line that makes it.
#define WORD(address) (*reinterpret_cast<volatile uint32_t*>(address))

uintptr_t StartOf(midge_span span) { return reinterpret_cast<uintptr_t>(span.start); }
uintptr_t EndOf(midge_span span) { return StartOf(span) + span.bytes; }

void Scribble(uintptr_t start, uintptr_t end) {
  for (uintptr_t at = start; at < end; at += 4) WORD(at) = 0x12345678;  // scribble
}

// After an access to a subregion that is off, QEMU 7.2 gives its rights to the whole page, until
// the MPU is next written.
void RefreshEmulatedMpu() {
  constexpr uintptr_t kMpuControl = 0xE000ED94;
  WORD(kMpuControl) = WORD(kMpuControl);
}

// NOLINTNEXTLINE(misc-no-recursion)
uint32_t Descend(uint32_t depth) {
  volatile uint32_t frame[8];
  frame[0] = depth;
  return depth == UINT32_MAX ? 0 : Descend(depth + 1) * frame[0] ^ frame[0];
}

[[maybe_unused]] void WriteWildlyAsATask() { WriteWildly({}); }

}  // namespace

Fault* armed;
midge_span arena;
midge_layout layout;
void (*volatile on_tick)();

void RunCulprit(const Reach& reach) {
  if (armed != nullptr) armed(reach);
}

void RunKeeper(uint32_t* kept, float* output) {
  kept_by_keeper = kept;
  WORD(reinterpret_cast<uintptr_t>(output) + *kept) = 0;  // keeper
}

void WritePastOutput(const Reach& reach) {
  Scribble(EndOf(reach.output), EndOf(reach.output) + 24);
}
void WritePastScratch(const Reach& reach) {
  Scribble(EndOf(reach.scratch), EndOf(reach.scratch) + 8);
}
void WriteBeforeOutput(const Reach& reach) {
  Scribble(StartOf(reach.output) - 4, StartOf(reach.output));
}
void DamageKeeper(const Reach& /*reach*/) {
  *kept_by_keeper = kNowhere - (StartOf(arena) & ~0xFFU);
}

void WriteWildly(const Reach& /*reach*/) {
  WORD(kNowhere) = 1;  // wild
}

void CallNull(const Reach& /*reach*/) {
  callback();  // null call
  zero = 0;
}

void LoadUnaligned(const Reach& reach) {
  const auto* doubleword = reinterpret_cast<const volatile uint64_t*>(StartOf(reach.output) + 10);
  zero = static_cast<uint32_t>(*doubleword >> 16);  // unaligned
}

void Recurse(const Reach& /*reach*/) { zero = Descend(0); }

void BreakStackPointer(const Reach& /*reach*/) {
#ifdef __riscv
  asm volatile("mv sp, %0\nsw ra, 0(sp)" : : "r"(kNowhere));
#else
  asm volatile("mov sp, %0\npush {r0}" : : "r"(kNowhere));
#endif
}

void Trap(const Reach& /*reach*/) {
#ifdef __riscv
  asm volatile("unimp");
#else
  asm volatile("udf #1");
#endif
}

void WritePlan(const Reach& /*reach*/) {
  const volatile uintptr_t middle = StartOf(layout.plan) + layout.plan.bytes / 8 * 4;
  RefreshEmulatedMpu();
  WORD(middle) = 0;  // plan
}

void WritePastArena(const Reach& reach) { Scribble(StartOf(reach.output), kNowhere); }
void WriteBeforeArena(const Reach& /*reach*/) { Scribble(StartOf(arena) - 4, StartOf(arena)); }

void ExecuteOutput(const Reach& reach) {
  constexpr uint32_t kTwoReturns = 0x47704770;
  WORD(StartOf(reach.output) + 4) = kTwoReturns;
  void (*const volatile jump)() = reinterpret_cast<void (*)()>(StartOf(reach.output) + 5);
  RefreshEmulatedMpu();
  jump();
  zero = 0;
}

void AwaitFaultyInterrupt(const Reach& /*reach*/) {
  on_tick = WriteWildlyAsATask;
  board::StartTimer(1000);
  while (zero == 0) {
  }
}

void Assert(const Reach& /*reach*/) {
  midge_crash_note(1234);
  midge_crash_save(nullptr, 0);
  board::Reset();
}

#ifdef __riscv

// The board has no watchdog, so its timer stands in.
void Hang(const Reach& /*reach*/) {
  on_tick = board::Reset;
  board::StartTimer(1000);
  while (zero == 0) {
  }
}

#else

// The CMSDK watchdog raises NMI at its first time-out, and resets at its second.
void Hang(const Reach& /*reach*/) {
  constexpr uintptr_t kLoad = __ARM_ARCH == 8 ? 0x50081000 : 0x40008000, kControl = kLoad + 8;
  WORD(kLoad) = 1000;
  WORD(kControl) = 3;
  while (zero == 0) {
  }
}

extern "C" void NMI_Handler() {
  while (zero == 0) {
  }
}

// A watchdog's early warning has the record saved, while a more urgent interrupt keeps coming.
void WarnEarly(const Reach& /*reach*/) {
  constexpr uintptr_t kIcsr = 0xE000ED04, kShpr3 = 0xE000ED20;
  constexpr uint32_t kPendSvLeastUrgent = 0xFF << 16, kSetPendSv = 1 << 28;
  WORD(kShpr3) = kPendSvLeastUrgent;
  on_tick = [] {
    const auto handlers_stack = reinterpret_cast<uintptr_t>(&midge_crash);
    const auto pointer = reinterpret_cast<uintptr_t>(board::StackPointer());
    if (pointer - handlers_stack < sizeof midge_crash) board::Exit(1);
  };
  board::StartTimer(200);
  WORD(kIcsr) = kSetPendSv;
  while (zero == 0) {
  }
}

MIDGE_CRASH_HANDLER(PendSV_Handler)

// As an RTOS would leave it after a switch of tasks in the middle of a node.
void FaultOnAnotherStack(const Reach& /*reach*/) {
  alignas(8) static uint32_t task_stack[128];
  asm volatile("msr psp, %0\nmsr control, %1\nisb\nblx %2"
               :
               : "r"(task_stack + 128), "r"(2), "r"(WriteWildlyAsATask)
               : "memory");
}

void DivideUnderOwnHandler(const Reach& /*reach*/) {
  constexpr uintptr_t kCcr = 0xE000ED14, kShcsr = 0xE000ED24;
  WORD(kCcr) = WORD(kCcr) | 1U << 4;
  WORD(kShcsr) = 1U << 18;
  zero = 7 / zero;  // division
}

extern "C" __attribute__((used)) void OwnHandler(const void* frame, uint32_t exc_return) {
  midge_crash_save(frame, exc_return);
  board::Reset();
}

extern "C" __attribute__((naked)) void UsageFault_Handler() {
  asm("mov r0, sp\nmov r1, lr\nbl OwnHandler");
}

#endif

}  // namespace zoo

void SysTick_Handler() {
  if (zoo::on_tick != nullptr) zoo::on_tick();
}
