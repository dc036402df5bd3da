// One main loop and its interrupts.
#include "interrupts.h"

#if defined(MIDGE_CORTEX_M) || defined(MIDGE_RISCV_MACHINE_MODE)

#include "midge/port.h"

namespace midge::service {
namespace {

uint32_t (*read_clock)();

uint32_t Ticks() { return read_clock(); }

// An interrupt counts as part of the main loop, whose work it can never wait for.
void* CurrentTask() { return &read_clock; }

// A mutex is a semaphore that starts as given.
void Give(midge_os_object* object) {
  const uint32_t mask = MaskInterrupts();
  object->words_[0] = object;
  RestoreInterrupts(mask);
}

bool TryTake(midge_os_object* object, bool may_sleep) {
  const uint32_t mask = MaskInterrupts();
  const bool given = object->words_[0] != nullptr;
  object->words_[0] = nullptr;
  // A pending interrupt ends the sleep even while it is masked, so none is missed.
  if (!given && may_sleep) __asm volatile("wfi" : : : "memory");
  RestoreInterrupts(mask);
  return given;
}

// Only an endless wait sleeps, because the clock may be a counter that raises no interrupt.
bool Take(midge_os_object* object, uint32_t timeout) {
  const bool forever = timeout == MIDGE_FOREVER;
  for (const uint32_t began = Ticks(); !TryTake(object, forever);) {
    if (!forever && Ticks() - began >= timeout) return false;
  }
  return true;
}

bool CreateMutex(midge_os_object* mutex) {
  Give(mutex);
  return true;
}

bool Lock(midge_os_object* mutex, uint32_t /*timeout*/) { return TryTake(mutex, false); }

bool CreateSemaphore(midge_os_object* semaphore) {
  semaphore->words_[0] = nullptr;
  return true;
}

void DestroySemaphore(midge_os_object* /*semaphore*/) {}

constexpr midge_port kPort = {
    Ticks, MaskInterrupts, RestoreInterrupts, CurrentTask,      CreateMutex,
    Lock,  Give,           CreateSemaphore,   DestroySemaphore, Take,
    Give,  nullptr,        nullptr,           nullptr,          true};

}  // namespace
}  // namespace midge::service

const midge_port* midge_port_bare_metal(uint32_t (*ticks)()) {
  if (ticks == nullptr) return nullptr;
  midge::service::read_clock = ticks;
  return &midge::service::kPort;
}

#endif
