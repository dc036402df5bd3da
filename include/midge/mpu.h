/* Has the MPU of an Armv7-M or Armv8-M core stop a stray access as it happens. These calls, and
 * every invoke of the model, must be privileged. docs/debugging.md has an example. */
#ifndef MIDGE_MPU_H_
#define MIDGE_MPU_H_

#include "midge/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this header is C. */

/* The memory, aligned to 32 bytes, that holds an arena and a guard at each end. */
#define MIDGE_MPU_BYTES(arena_bytes) (((arena_bytes) + 31) / 32 * 32 + 64)

typedef struct midge_mpu_config {
  /* Bit k lets Midge take region k. Five are enough, but for the case that the result names. On
   * Armv7-M, up to two more protect more of the plan. */
  uint32_t regions;
  void* memory;
  size_t memory_size;
  /* The lowest address of the caller's stack, or NULL. A core with no stack limit register gives
   * the 256 bytes from there to a guard. */
  void* stack_limit;
} midge_mpu_config;

typedef struct midge_mpu {
  midge_monitor monitor; /* Attach it after set-up, to make the plan read-only during invoke. */
  midge_span arena;      /* Set the model up in this. */
  /* What the regions really cover, which is rounded: the first outwards, the second inwards. */
  midge_span not_executable;
  size_t read_only_bytes;
  uint32_t private_[10];
} midge_mpu;

/* Guards the arena's ends and the stack, and forbids running code from the arena. The result is
 * NULL, or else says why nothing was done and what to change. */
const char* midge_mpu_protect(midge_mpu* mpu, const midge_mpu_config* config);

/* Gives back the regions and the stack. Call it on the stack that it guards. */
void midge_mpu_release(midge_mpu* mpu);

/* NOLINTEND(modernize-*,readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

#endif /* MIDGE_MPU_H_ */
