/* A record of what was running when the firmware faulted or was reset. `midge fault` explains it.
 *
 *   MIDGE_NO_INIT midge_crash_memory midge_crash;
 *   MIDGE_CRASH_HANDLER(HardFault_Handler)
 *
 *   if (midge_crash_recover()) midge_crash_print(write_to_uart, NULL);
 *   midge_crash_begin(code_start, code_end);
 *   ...
 *   midge_attach(&interpreter, midge_crash_monitor(0));
 *
 * docs/debugging.md has the rest. */
#ifndef MIDGE_CRASH_H_
#define MIDGE_CRASH_H_

#include "midge/log.h"
#include "midge/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this header is C. */

enum { MIDGE_CRASH_MODELS = 4 };

typedef struct midge_crash_memory {
  uint64_t stack_[40];
  uint32_t record[176]; /* To store or send as it is, once midge_crash_recover has said true. */
  midge_monitor monitors_[MIDGE_CRASH_MODELS + 1];
} midge_crash_memory;

/* The application defines this, in RAM that is neither cleared at start-up nor cached. */
extern midge_crash_memory midge_crash;

/* Call it first after a reset. True if the last boot ended in a fault, or inside an invoke. */
bool midge_crash_recover(void);

/* Writes the record as lines of hex. */
void midge_crash_print(midge_line_sink sink, void* context);

/* Forgets the last record, and starts a new one. The words between the two addresses tell this
 * build from others: give its build ID or its code, within one section. Both may be NULL. */
void midge_crash_begin(const uint32_t* firmware_start, const uint32_t* firmware_end);

/* The monitor for one model, numbered from 0. Attaching it reads the model once, for its hash, and
 * gives MIDGE_MISUSE before midge_crash_begin or for a number past MIDGE_CRASH_MODELS. */
midge_monitor* midge_crash_monitor(unsigned model);

/* Adds a number of your own to the record's last events. */
void midge_crash_note(uint16_t value);

/* Saves the record on a stack of its own, and calls midge_crash_restart. Put it in the vector table
 * or in mtvec, or name a handler with the macro. */
void midge_crash_handler(void);

#if defined(__riscv)
#define MIDGE_CRASH_JUMP_ "j midge_crash_handler"
#else
#define MIDGE_CRASH_JUMP_ "ldr r0, =midge_crash_handler\nbx r0\n.ltorg"
#endif
#ifdef __cplusplus
#define MIDGE_CRASH_LINKAGE_ extern "C"
#else
#define MIDGE_CRASH_LINKAGE_
#endif
#define MIDGE_CRASH_HANDLER(name)                                           \
  MIDGE_CRASH_LINKAGE_ __attribute__((naked, aligned(4))) void name(void) { \
    __asm__(MIDGE_CRASH_JUMP_);                                             \
  }

/* Resets a Cortex-M, and on RISC-V waits for the watchdog. Define your own to do otherwise: it has
 * 192 bytes of stack, and must not return. */
void midge_crash_restart(void);

/* Saves the record from a handler of your own, and returns. On Arm, give the exception frame and
 * EXC_RETURN; on RISC-V, the trapped code's sp and ra. From a failed assertion, give NULL and 0. */
void midge_crash_save(const void* stack, uint32_t link);

/* NOLINTEND(modernize-*,readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

#endif /* MIDGE_CRASH_H_ */
