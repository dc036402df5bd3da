// Zephyr, for supervisor threads.
#if defined(__ZEPHYR__)

#include <zephyr/kernel.h>

#include "midge/port.h"

namespace midge::service {
namespace {

static_assert(sizeof(k_mutex) <= sizeof(midge_os_object));
static_assert(sizeof(k_sem) <= sizeof(midge_os_object));

k_mutex* MutexIn(midge_os_object* object) { return reinterpret_cast<k_mutex*>(object); }
k_sem* SemaphoreIn(midge_os_object* object) { return reinterpret_cast<k_sem*>(object); }
k_tid_t Thread(void* task) { return static_cast<k_tid_t>(task); }

k_timeout_t Timeout(uint32_t ticks) {
  if (ticks == MIDGE_FOREVER) return K_FOREVER;
  return K_TICKS(static_cast<k_ticks_t>(ticks));
}

uint32_t Ticks() { return static_cast<uint32_t>(k_uptime_ticks()); }

k_spinlock spinlock;
k_spinlock_key_t holders_key;

uint32_t Enter() {
  holders_key = k_spin_lock(&spinlock);
  return 0;
}

void Leave(uint32_t /*entered*/) { k_spin_unlock(&spinlock, holders_key); }

void* CurrentTask() { return k_is_in_isr() || k_is_pre_kernel() ? nullptr : k_current_get(); }

bool CreateMutex(midge_os_object* mutex) { return k_mutex_init(MutexIn(mutex)) == 0; }

bool Lock(midge_os_object* mutex, uint32_t timeout) {
  return k_mutex_lock(MutexIn(mutex), Timeout(timeout)) == 0;
}

void Unlock(midge_os_object* mutex) { k_mutex_unlock(MutexIn(mutex)); }

bool CreateSemaphore(midge_os_object* semaphore) {
  return k_sem_init(SemaphoreIn(semaphore), 0, 1) == 0;
}

void DestroySemaphore([[maybe_unused]] midge_os_object* semaphore) {
#if defined(CONFIG_OBJ_CORE_SEM)
  k_obj_core_unlink(K_OBJ_CORE(SemaphoreIn(semaphore)));
#endif
}

bool Take(midge_os_object* semaphore, uint32_t timeout) {
  return k_sem_take(SemaphoreIn(semaphore), Timeout(timeout)) == 0;
}

void Give(midge_os_object* semaphore) { k_sem_give(SemaphoreIn(semaphore)); }

// In Zephyr a lower number is more urgent. Negative ones count as 0: lent to the worker, they would
// make it cooperative, and no thread could interrupt an inference.
int32_t Priority(void* task) {
  const int priority = k_thread_priority_get(Thread(task));
  return priority < 0 ? 0 : -priority;
}

void SetPriority(void* task, int32_t priority) { k_thread_priority_set(Thread(task), -priority); }

int32_t UnusedStack([[maybe_unused]] void* task) {
#if defined(CONFIG_INIT_STACKS) && defined(CONFIG_THREAD_STACK_INFO)
  size_t bytes;
  if (k_thread_stack_space_get(Thread(task), &bytes) == 0) return static_cast<int32_t>(bytes);
#endif
  return -1;
}

constexpr midge_port kPort = {Ticks, Enter,    Leave,           CurrentTask,      CreateMutex,
                              Lock,  Unlock,   CreateSemaphore, DestroySemaphore, Take,
                              Give,  Priority, SetPriority,     UnusedStack,      false};

}  // namespace
}  // namespace midge::service

const midge_port* midge_port_zephyr() { return &midge::service::kPort; }

#endif
