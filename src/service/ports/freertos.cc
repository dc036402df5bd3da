// FreeRTOS 10.4 or later, with static allocation only.
#if defined(MIDGE_PORT_FREERTOS) || defined(ESP_PLATFORM)

#if defined(ESP_PLATFORM)
#include <freertos/FreeRTOS.h>
#include <freertos/semphr.h>
#include <freertos/task.h>
#else
#include <FreeRTOS.h>
#include <semphr.h>
#include <task.h>
#endif

#include "interrupts.h"
#include "midge/port.h"

#if !configSUPPORT_STATIC_ALLOCATION || !configUSE_MUTEXES
#error "Midge needs configSUPPORT_STATIC_ALLOCATION and configUSE_MUTEXES set to 1."
#elif !INCLUDE_xTaskGetSchedulerState && !configUSE_TIMERS
#error "Midge needs INCLUDE_xTaskGetSchedulerState set to 1."
#elif !INCLUDE_uxTaskPriorityGet || !INCLUDE_vTaskPrioritySet
#error "Midge needs INCLUDE_uxTaskPriorityGet and INCLUDE_vTaskPrioritySet set to 1."
#endif

#if defined(MIDGE_IN_INTERRUPT)
#elif defined(ESP_PLATFORM)
#define MIDGE_IN_INTERRUPT() (xPortInIsrContext() != 0)
#elif defined(MIDGE_CORTEX_M) || defined(MIDGE_RISCV_MACHINE_MODE)
#define MIDGE_IN_INTERRUPT() InInterrupt()
#else
#error "Define MIDGE_IN_INTERRUPT() in FreeRTOSConfig.h: it is true inside an interrupt."
#endif

namespace midge::service {
namespace {

static_assert(sizeof(TickType_t) >= sizeof(uint32_t), "Midge needs ticks of at least 32 bits.");

struct Semaphore {
  SemaphoreHandle_t handle;
  StaticSemaphore_t storage;
};
static_assert(sizeof(Semaphore) <= sizeof(midge_os_object));

Semaphore& In(midge_os_object* object) { return *reinterpret_cast<Semaphore*>(object); }
TaskHandle_t Task(void* task) { return static_cast<TaskHandle_t>(task); }

uint32_t Ticks() {
  return static_cast<uint32_t>(MIDGE_IN_INTERRUPT() ? xTaskGetTickCountFromISR()
                                                    : xTaskGetTickCount());
}

#if defined(ESP_PLATFORM)
portMUX_TYPE spinlock = portMUX_INITIALIZER_UNLOCKED;

uint32_t Enter() {
  portENTER_CRITICAL_SAFE(&spinlock);
  return 0;
}

void Leave(uint32_t /*entered*/) { portEXIT_CRITICAL_SAFE(&spinlock); }
#else
constexpr uint32_t kEnteredByTask = UINT32_MAX;  // No port has such an interrupt mask.

uint32_t Enter() {
  if (MIDGE_IN_INTERRUPT()) return static_cast<uint32_t>(taskENTER_CRITICAL_FROM_ISR());
  taskENTER_CRITICAL();
  return kEnteredByTask;
}

void Leave(uint32_t entered) {
  if (entered == kEnteredByTask) {
    taskEXIT_CRITICAL();
  } else {
    taskEXIT_CRITICAL_FROM_ISR(entered);
  }
}
#endif

void* CurrentTask() {
  if (MIDGE_IN_INTERRUPT() || xTaskGetSchedulerState() != taskSCHEDULER_RUNNING) return nullptr;
  return xTaskGetCurrentTaskHandle();
}

bool CreateMutex(midge_os_object* mutex) {
  In(mutex).handle = xSemaphoreCreateMutexStatic(&In(mutex).storage);
  return In(mutex).handle != nullptr;
}

bool CreateSemaphore(midge_os_object* semaphore) {
  In(semaphore).handle = xSemaphoreCreateBinaryStatic(&In(semaphore).storage);
  return In(semaphore).handle != nullptr;
}

void DestroySemaphore(midge_os_object* semaphore) { vSemaphoreDelete(In(semaphore).handle); }

// Without INCLUDE_vTaskSuspend, even portMAX_DELAY runs out.
bool Take(midge_os_object* object, uint32_t timeout) {
  const bool forever = timeout == MIDGE_FOREVER;
  while (xSemaphoreTake(In(object).handle, forever ? portMAX_DELAY : timeout) != pdTRUE) {
    if (!forever) return false;
  }
  return true;
}

void Give(midge_os_object* object) {
  if (!MIDGE_IN_INTERRUPT()) {
    xSemaphoreGive(In(object).handle);
    return;
  }
  BaseType_t woke_higher = pdFALSE;
  xSemaphoreGiveFromISR(In(object).handle, &woke_higher);
  portYIELD_FROM_ISR(woke_higher);
}

int32_t Priority(void* task) { return static_cast<int32_t>(uxTaskPriorityGet(Task(task))); }

void SetPriority(void* task, int32_t priority) {
  vTaskPrioritySet(Task(task), static_cast<UBaseType_t>(priority));
}

int32_t UnusedStack([[maybe_unused]] void* task) {
#if INCLUDE_uxTaskGetStackHighWaterMark
  return static_cast<int32_t>(uxTaskGetStackHighWaterMark(Task(task)) * sizeof(StackType_t));
#else
  return -1;
#endif
}

constexpr midge_port kPort = {Ticks, Enter,    Leave,           CurrentTask,      CreateMutex,
                              Take,  Give,     CreateSemaphore, DestroySemaphore, Take,
                              Give,  Priority, SetPriority,     UnusedStack,      false};

}  // namespace
}  // namespace midge::service

const midge_port* midge_port_freertos() { return &midge::service::kPort; }

#endif
