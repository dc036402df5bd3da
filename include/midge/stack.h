/* Measures a stack: its watermark, each step's share, and its depth over time. See docs/stack.md.
 */
#ifndef MIDGE_STACK_H_
#define MIDGE_STACK_H_

#include "midge/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this header is C. */

enum { MIDGE_STACK_DEFAULT_FILL = 0xAA, MIDGE_STACK_WARNING_PERCENT = 80 };

/* A stack that grows down: the main one, or a task's. */
typedef struct midge_stack {
  void* limit; /* Its lowest address. */
  size_t bytes;
  /* The byte that marks unused room. With 0, painting uses 0xAA, and reading takes either that,
   * which is Zephyr's fill too, or FreeRTOS's 0xA5. */
  uint8_t fill;
} midge_stack;

/* Fills the stack: below the caller if that runs on it, and otherwise all of it. So paint another
 * task's stack only before that task is created. */
void midge_stack_paint(const midge_stack* stack);

/* The most that was used since painting; all its bytes if it overflowed or was never painted. Any
 * task or interrupt may ask. */
size_t midge_stack_used(const midge_stack* stack);

/* Whether more than MIDGE_STACK_WARNING_PERCENT was used. */
bool midge_stack_is_tight(const midge_stack* stack);

/* A depth, counted from the stack's top, and the node that was running. */
typedef struct midge_stack_depth {
  uint32_t bytes;
  int16_t subgraph; /* -1 outside a step. */
  uint16_t node;    /* UINT16_MAX outside a node. */
} midge_stack_depth;

/* Watches the stack of the task that invokes a model. Start from all zeros, set `stack` and either
 * table or both, call midge_stack_watch_start, and attach the monitor that it returns. */
typedef struct midge_stack_watch {
  midge_monitor monitor_;
  midge_stack stack;
  /* Receives the deepest use of each step. Later steps than it has room for are left out. */
  midge_stack_depth* steps;
  size_t step_capacity;
  /* A ring that keeps the latest samples. */
  midge_stack_depth* samples;
  size_t sample_capacity;

  volatile uint32_t running_;
  uint32_t paused_step_;
  volatile size_t next_sample_;
  volatile bool ring_is_full_, frozen_;
  size_t deepest_;
} midge_stack_watch;

/* Empties the tables. The stack must have been painted, by midge_stack_paint or by the RTOS. */
midge_monitor* midge_stack_watch_start(midge_stack_watch* watch);

/* Call this from one timer interrupt. It records its caller's stack pointer if that is in the
 * watched stack, or else a Cortex-M's process stack pointer; 0 bytes if neither is. */
void midge_stack_sample(midge_stack_watch* watch);
/* The same, for an RTOS that keeps the interrupted stack pointer elsewhere. */
void midge_stack_sample_at(midge_stack_watch* watch, const void* stack_pointer);

/* Prints all that the watch holds as short lines, each with its newline, for `midge stack
 * --measured`. Samples that fall due meanwhile are dropped. */
void midge_stack_print(midge_stack_watch* watch, void (*print)(void* context, const char* line),
                       void* context);

/* NOLINTEND(modernize-*,readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

#endif /* MIDGE_STACK_H_ */
