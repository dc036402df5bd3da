/* What the locked model and the inference service need from an operating system. docs/rtos.md says
 * how each port is built. All times are in the port's ticks. */
#ifndef MIDGE_PORT_H_
#define MIDGE_PORT_H_

#include "midge/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-*): this header is C. */

/* A timeout that never runs out. Any other is below 2^31 ticks. */
#define MIDGE_FOREVER UINT32_MAX

/* Room for one mutex or semaphore of any port. */
typedef union midge_os_object {
  void* words_[28];
  uint64_t alignment_;
} midge_os_object;

/* To port Midge, fill one of these. Interrupts call only `ticks`, `enter`, `leave`, `current_task`
 * and `give`. */
typedef struct midge_port {
  /* It may wrap. */
  uint32_t (*ticks)(void);

  /* A short section that keeps out all tasks, interrupts and cores. Midge never nests them. */
  uint32_t (*enter)(void);
  void (*leave)(uint32_t entered);

  /* NULL where the caller may not block: in an interrupt, or before the scheduler runs. */
  void* (*current_task)(void);

  /* With priority inheritance. Midge never locks one twice. */
  bool (*create_mutex)(midge_os_object* mutex);
  bool (*lock)(midge_os_object* mutex, uint32_t timeout);
  void (*unlock)(midge_os_object* mutex);

  /* It starts at 0, and need not count past 1. */
  bool (*create_semaphore)(midge_os_object* semaphore);
  void (*destroy_semaphore)(midge_os_object* semaphore);
  bool (*take)(midge_os_object* semaphore, uint32_t timeout);
  void (*give)(midge_os_object* semaphore);

  /* A higher number is more urgent. Both are NULL if priorities cannot be lent. */
  int32_t (*priority)(void* task);
  void (*set_priority)(void* task, int32_t priority);

  /* The bytes of a task's stack that it has never used. It may be NULL, or return -1. */
  int32_t (*unused_stack)(void* task);

  /* There is only a main loop, which is therefore the service's worker. */
  bool has_one_task;
} midge_port;

/* One main loop and its interrupts, on one Cortex-M or RISC-V core in privileged mode. `ticks` is
 * your clock, in any unit. */
const midge_port* midge_port_bare_metal(uint32_t (*ticks)(void));
/* A tick is a microsecond. Signal handlers must not call Midge. */
const midge_port* midge_port_posix(void);
/* These three use their kernel's ticks. */
const midge_port* midge_port_freertos(void);
const midge_port* midge_port_cmsis_rtos2(void);
const midge_port* midge_port_zephyr(void);

/* As midge_describe, for a status that a locked model, the service or an input buffer made. It is
 * NULL for a status that came from the model: give that one to midge_describe. */
const char* midge_sharing_describe(const midge_status* status);

/* NOLINTEND(modernize-*) */

#ifdef __cplusplus
}
#endif

#endif /* MIDGE_PORT_H_ */
