// POSIX threads, with their timeouts option.
#if defined(__unix__) && !defined(__ZEPHYR__)

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <time.h>

#include "midge/port.h"

namespace midge::service {
namespace {

static_assert(sizeof(pthread_mutex_t) <= sizeof(midge_os_object));
static_assert(sizeof(sem_t) <= sizeof(midge_os_object));

constexpr uint32_t kTicksPerSecond = 1000000;
constexpr long kNanosecondsPerTick = 1000;

pthread_mutex_t* MutexIn(midge_os_object* object) {
  return reinterpret_cast<pthread_mutex_t*>(object);
}
sem_t* SemaphoreIn(midge_os_object* object) { return reinterpret_cast<sem_t*>(object); }

uint32_t Ticks() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<uint32_t>(now.tv_sec) * kTicksPerSecond +
         static_cast<uint32_t>(now.tv_nsec / kNanosecondsPerTick);
}

// POSIX's timed waits go by the wall clock.
timespec After(uint32_t ticks) {
  timespec end;
  clock_gettime(CLOCK_REALTIME, &end);
  const uint64_t sum = static_cast<uint64_t>(end.tv_nsec / kNanosecondsPerTick) + 1 + ticks;
  end.tv_sec += static_cast<time_t>(sum / kTicksPerSecond);
  end.tv_nsec = static_cast<long>(sum % kTicksPerSecond) * kNanosecondsPerTick;
  return end;
}

bool CreateMutex(midge_os_object* mutex) {
  pthread_mutexattr_t attributes;
  if (pthread_mutexattr_init(&attributes) != 0) return false;
  const bool created = pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT) == 0 &&
                       pthread_mutex_init(MutexIn(mutex), &attributes) == 0;
  pthread_mutexattr_destroy(&attributes);
  return created;
}

bool Lock(midge_os_object* mutex, uint32_t timeout) {
  if (timeout == MIDGE_FOREVER) return pthread_mutex_lock(MutexIn(mutex)) == 0;
  const timespec end = After(timeout);
  return pthread_mutex_timedlock(MutexIn(mutex), &end) == 0;
}

void Unlock(midge_os_object* mutex) { pthread_mutex_unlock(MutexIn(mutex)); }

midge_os_object section_mutex;
bool has_section_mutex;

uint32_t Enter() {
  Lock(&section_mutex, MIDGE_FOREVER);
  return 0;
}

void Leave(uint32_t /*entered*/) { Unlock(&section_mutex); }

void* CurrentTask() {
  static thread_local char identity;
  return &identity;
}

bool CreateSemaphore(midge_os_object* semaphore) {
  return sem_init(SemaphoreIn(semaphore), 0, 0) == 0;
}

void DestroySemaphore(midge_os_object* semaphore) { sem_destroy(SemaphoreIn(semaphore)); }

bool Take(midge_os_object* semaphore, uint32_t timeout) {
  const timespec end = After(timeout);
  while ((timeout == MIDGE_FOREVER ? sem_wait(SemaphoreIn(semaphore))
                                   : sem_timedwait(SemaphoreIn(semaphore), &end)) != 0) {
    if (errno != EINTR) return false;
  }
  return true;
}

void Give(midge_os_object* semaphore) { sem_post(SemaphoreIn(semaphore)); }

// Raising a thread's priority takes privileges, so none is lent.
constexpr midge_port kPort = {Ticks, Enter,   Leave,           CurrentTask,      CreateMutex,
                              Lock,  Unlock,  CreateSemaphore, DestroySemaphore, Take,
                              Give,  nullptr, nullptr,         nullptr,          false};

}  // namespace
}  // namespace midge::service

const midge_port* midge_port_posix() {
  using namespace midge::service;
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] { has_section_mutex = CreateMutex(&section_mutex); });
  return has_section_mutex ? &kPort : nullptr;
}

#endif
