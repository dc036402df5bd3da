/* A ring of short messages that any task or interrupt may write, and that outlives a reset.
 * docs/debugging.md has an example. */
#ifndef MIDGE_LOG_H_
#define MIDGE_LOG_H_

#include "midge/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this header is C. */

/* Puts a variable where the start-up code does not clear it. Define it to use another section. */
#ifndef MIDGE_NO_INIT
#define MIDGE_NO_INIT __attribute__((section(".noinit")))
#endif

/* Takes one line, which ends in a newline and then a zero. */
typedef void (*midge_line_sink)(void* context, const char* line);

/* A sink for SWO, whose context is MIDGE_ITM_PORT(0) to (31). It drops the line unless the core
 * has an ITM, and a debugger has turned that port on. */
void midge_itm_sink(void* port, const char* line);
#define MIDGE_ITM_PORT(number) ((void*)(0xE0000000U + 4U * (number)))

enum { MIDGE_LOG_TEXT_BYTES = 32 };

/* The size of a uint32_t array that holds a power of two of entries. */
#define MIDGE_LOG_WORDS(entries) (5 + 12 * (entries))

/* The fields are private. All zeros is a log that is not open, and drops what it is given. */
typedef struct midge_log {
  void* ring_;
  uint32_t capacity_;
  uint32_t opened_at_;
  uint32_t (*clock_)(void);
} midge_log;

/* Keeps the entries that the memory holds from before a reset. `clock` stamps each entry, and may
 * be NULL. The result is how many entries fit, which is 0 if the memory is too small. */
size_t midge_log_open(midge_log* log, uint32_t* memory, size_t bytes, uint32_t (*clock)(void));

/* Copies up to MIDGE_LOG_TEXT_BYTES of the text over the oldest entry. It never waits. */
void midge_log_write(midge_log* log, const char* text, int32_t value);

/* Gives the sink each entry that it has not had yet, oldest first, and says how many were lost.
 * One caller at a time may drain a log. The result is the number of entries given. */
size_t midge_log_drain(midge_log* log, midge_line_sink sink, void* context);

typedef struct midge_run_logger {
  midge_monitor monitor_;
  midge_log* log_;
} midge_run_logger;

/* A monitor to attach, which logs each run and each node. */
midge_monitor* midge_log_runs(midge_run_logger* logger, midge_log* log);

/* NOLINTEND(modernize-*,readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

#endif /* MIDGE_LOG_H_ */
