/* Midge's C API: run a .tflite model with no heap. midge.hpp is the same for C++. */
#ifndef MIDGE_MIDGE_H_
#define MIDGE_MIDGE_H_

#include "midge/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this header is C. */

/* An operator, in one form or all of them. midge/ops.h names them. */
typedef struct midge_op midge_op;

/* The operators that a firmware links. Where two take the same node, the earlier one wins. */
typedef struct midge_resolver {
  const midge_op* const* ops;
  size_t count;
} midge_resolver;

/* Every operator. Using it links them all. */
midge_resolver midge_all_ops(void);

enum { MIDGE_MAX_BOUND_TENSORS = 8, MIDGE_DEFAULT_LOOP_TURNS = 100000 };

/* All zeros gives the defaults. */
typedef struct midge_options {
  /* Bit k: input or output k lives in the caller's buffer and takes no room in the arena. */
  uint32_t bound_inputs;
  uint32_t bound_outputs;
  /* The most turns that all WHILE loops together may take in one invoke. */
  uint32_t max_loop_turns;
  /* Invoke leaves the inputs as they were. Otherwise it reuses their memory. */
  bool keep_inputs;
} midge_options;

typedef struct midge_config {
  const void* model; /* Aligned to 4 bytes; it must outlive the interpreter, as must the rest. */
  size_t model_size;
  midge_resolver resolver;
  void* arena; /* Bytes before its first multiple of 16 go unused. */
  size_t arena_size;
  midge_options options;
} midge_config;

/* The fields are private. All zeros is an interpreter that is not set up yet. One caller at a time
 * may be inside it: the calls below that return a status give any other MIDGE_BUSY. */
typedef struct midge_interpreter {
  uint8_t* spaces_[13];
  midge_status failure_;
  midge_resolver resolver_;
  uint32_t model_size_;
  volatile uint32_t running_step_;
  midge_monitor* monitors_;
  midge_status (*runner_)(struct midge_interpreter*, uint32_t, const midge_observer*);
  volatile uint32_t entry_;
  volatile uint32_t set_up_once_;
} midge_interpreter;

/* Checks the model and plans its memory. After a failure, every call returns that failure until
 * a set-up succeeds. There is nothing to tear down. */
midge_status midge_setup(midge_interpreter* interpreter, const midge_config* config);

/* For a set-up that several tasks, or several passes of one, may reach: it does nothing once the
 * interpreter is set up. MIDGE_BUSY means that another task is still at it. */
midge_status midge_setup_once(midge_interpreter* interpreter, const midge_config* config);

/* As midge_setup, but the activations go to up to MIDGE_MAX_REGIONS regions, fastest first. What
 * fits in none joins the plan and the state in the arena. Interpreters that run one at a time may
 * share regions. Each takes the place of one of the MIDGE_MAX_BOUND_TENSORS. */
midge_status midge_setup_regions(midge_interpreter* interpreter, const midge_config* config,
                                 const midge_span* regions, size_t region_count);

midge_status midge_invoke(midge_interpreter* interpreter);
midge_status midge_invoke_observed(midge_interpreter* interpreter, const midge_observer* observer);

/* Invokes for about that many cycles, by set-up's estimate, and returns MIDGE_PAUSED if there is
 * more to do. Until the run ends or is cancelled, the interpreter is busy for all others. */
midge_status midge_invoke_for(midge_interpreter* interpreter, midge_run* run, uint32_t cycles);
/* Ends a paused run with MIDGE_CANCELLED. Write the inputs anew before the next invoke. */
midge_status midge_cancel(midge_interpreter* interpreter, midge_run* run);

/* The monitor hears of every invoke and reset until the next set-up, and serves this interpreter
 * alone. */
midge_status midge_attach(midge_interpreter* interpreter, midge_monitor* monitor);

/* The interpreter, for code that takes a model of any kind. */
midge_model midge_model_of(midge_interpreter* interpreter);
midge_layout midge_layout_of(const midge_interpreter* interpreter);

/* Puts recurrent state and variables back as they were after set-up. */
midge_status midge_reset(midge_interpreter* interpreter);

size_t midge_input_count(const midge_interpreter* interpreter);
size_t midge_output_count(const midge_interpreter* interpreter);
midge_tensor midge_input(const midge_interpreter* interpreter, size_t index);
midge_tensor midge_output(const midge_interpreter* interpreter, size_t index);

/* Supplies the buffer of a tensor that the options named as bound, aligned to 4 bytes (8 for
 * 64-bit elements). It may change between invokes. Midge never writes to a bound input. */
midge_status midge_bind_input(midge_interpreter* interpreter, size_t index, const void* buffer,
                              size_t size);
midge_status midge_bind_output(midge_interpreter* interpreter, size_t index, void* buffer,
                               size_t size);

/* The smallest arena, at this one's alignment, in which the same set-up succeeds. */
size_t midge_arena_used(const midge_interpreter* interpreter);

/* Writes what went wrong and what to do about it, as snprintf would: the result is the full
 * length, and the text is cut to fit. Missing operators are listed all at once. */
size_t midge_describe(const midge_interpreter* interpreter, const midge_status* status, char* text,
                      size_t size);

/* NOLINTEND(modernize-*,readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

#endif /* MIDGE_MIDGE_H_ */
