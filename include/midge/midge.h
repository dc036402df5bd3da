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

/* The fields are private. All zeros is an interpreter that is not set up yet. */
typedef struct midge_interpreter {
  uint8_t* spaces_[13];
  midge_status failure_;
  midge_resolver resolver_;
  uint32_t model_size_;
  volatile uint32_t running_step_;
} midge_interpreter;

/* Checks the model and plans its memory. After a failure, every call returns that failure until
 * a set-up succeeds. There is nothing to tear down. */
midge_status midge_setup(midge_interpreter* interpreter, const midge_config* config);

midge_status midge_invoke(midge_interpreter* interpreter);
midge_status midge_invoke_observed(midge_interpreter* interpreter, const midge_observer* observer);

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
