// CMSIS-RTOS2 on one Cortex-M core. The API has no critical section that an interrupt may use, so
// this masks interrupts, and threads must be privileged.
#if defined(MIDGE_PORT_CMSIS_RTOS2)

#include <cmsis_os2.h>
#if __has_include(<rtx_os.h>)
#include <rtx_os.h>
#endif

#include "interrupts.h"
#include "midge/port.h"

namespace midge::service {
namespace {

struct Object {
  void* id;
  alignas(uint64_t) uint8_t control_block[sizeof(midge_os_object) - sizeof(uint64_t)];
};
static_assert(sizeof(Object) <= sizeof(midge_os_object));
static_assert(osWaitForever == MIDGE_FOREVER);

// RTX takes only a control block of exactly its own size.
#if defined(osRtxMutexCbSize)
constexpr uint32_t kMutexBytes = osRtxMutexCbSize, kSemaphoreBytes = osRtxSemaphoreCbSize;
#else
constexpr uint32_t kMutexBytes = sizeof(Object::control_block), kSemaphoreBytes = kMutexBytes;
#endif

Object& In(midge_os_object* object) { return *reinterpret_cast<Object*>(object); }

// The core ignores an unprivileged thread's masking. A fault is better than a silent race.
uint32_t EnterAsPrivilegedThread() {
  const uint32_t entered = MaskInterrupts();
  if (MaskInterrupts() == 0) __builtin_trap();
  return entered;
}

void* CurrentTask() {
  if (InInterrupt() || osKernelGetState() != osKernelRunning) return nullptr;
  return osThreadGetId();
}

bool CreateMutex(midge_os_object* mutex) {
  *mutex = {};
  const osMutexAttr_t attributes = {nullptr, osMutexPrioInherit, In(mutex).control_block,
                                    kMutexBytes};
  In(mutex).id = osMutexNew(&attributes);
  return In(mutex).id != nullptr;
}

bool Lock(midge_os_object* mutex, uint32_t timeout) {
  return osMutexAcquire(In(mutex).id, timeout) == osOK;
}

void Unlock(midge_os_object* mutex) { osMutexRelease(In(mutex).id); }

bool CreateSemaphore(midge_os_object* semaphore) {
  *semaphore = {};
  const osSemaphoreAttr_t attributes = {nullptr, 0, In(semaphore).control_block, kSemaphoreBytes};
  In(semaphore).id = osSemaphoreNew(1, 0, &attributes);
  return In(semaphore).id != nullptr;
}

void DestroySemaphore(midge_os_object* semaphore) { osSemaphoreDelete(In(semaphore).id); }

bool Take(midge_os_object* semaphore, uint32_t timeout) {
  return osSemaphoreAcquire(In(semaphore).id, timeout) == osOK;
}

void Give(midge_os_object* semaphore) { osSemaphoreRelease(In(semaphore).id); }

int32_t Priority(void* task) { return osThreadGetPriority(task); }

void SetPriority(void* task, int32_t priority) {
  osThreadSetPriority(task, static_cast<osPriority_t>(priority));
}

// The kernel gives 0 if it keeps no watermark.
int32_t UnusedStack(void* task) {
  const uint32_t bytes = osThreadGetStackSpace(task);
  return bytes != 0 ? static_cast<int32_t>(bytes) : -1;
}

constexpr midge_port kPort = {osKernelGetTickCount,
                              EnterAsPrivilegedThread,
                              RestoreInterrupts,
                              CurrentTask,
                              CreateMutex,
                              Lock,
                              Unlock,
                              CreateSemaphore,
                              DestroySemaphore,
                              Take,
                              Give,
                              Priority,
                              SetPriority,
                              UnusedStack,
                              false};

}  // namespace
}  // namespace midge::service

const midge_port* midge_port_cmsis_rtos2() { return &midge::service::kPort; }

#endif
