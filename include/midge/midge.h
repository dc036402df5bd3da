/* Midge's C API: run a .tflite model with no heap. midge.hpp is the same for C++. */
#ifndef MIDGE_MIDGE_H_
#define MIDGE_MIDGE_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this header is C. */

typedef enum midge_code {
  MIDGE_OK = 0,
  MIDGE_INVALID_MODEL,    /* The model is damaged or contradicts itself. */
  MIDGE_UNSUPPORTED,      /* The model may be sound, but Midge cannot run it. */
  MIDGE_MISSING_OPERATOR, /* The resolver lacks an operator, or its version or types. */
  MIDGE_ARENA_TOO_SMALL,  /* `needed` is the arena size to use; see midge_arena_need. */
  MIDGE_BAD_DATA,         /* A value met during invoke is out of range, such as an index. */
  MIDGE_MISUSE            /* The application broke a rule of this API. */
} midge_code;

/* How good `needed` is after MIDGE_ARENA_TOO_SMALL. */
typedef enum midge_arena_need {
  MIDGE_NEED_EXACT, /* The smallest arena that works. */
  MIDGE_NEED_BOUND, /* It works, but a smaller one may: the planner had no room to run. */
  /* Sizes depend on values that could not be computed in this arena. Set up again with `needed`
   * bytes to learn more. Only computed shapes, variables, compressed weights and custom operators
   * lead here. */
  MIDGE_NEED_ESTIMATE
} midge_arena_need;

/* The outcome of a call. midge_describe turns it into a sentence. */
typedef struct midge_status {
  uint8_t code;     /* A midge_code. */
  uint8_t detail;   /* A midge_arena_need after MIDGE_ARENA_TOO_SMALL. */
  uint16_t reason;  /* Selects the sentence. Its values change between releases. */
  int32_t subgraph; /* Where it happened; each is -1 if it does not apply. */
  int32_t node;
  int32_t tensor;
  int32_t needed;
  int32_t found;
} midge_status;

/* Element types, numbered as in the model file. */
typedef enum midge_type {
  MIDGE_FLOAT32 = 0,
  MIDGE_FLOAT16 = 1,
  MIDGE_INT32 = 2,
  MIDGE_UINT8 = 3,
  MIDGE_INT64 = 4,
  MIDGE_BOOL = 6,
  MIDGE_INT16 = 7,
  MIDGE_COMPLEX64 = 8,
  MIDGE_INT8 = 9,
  MIDGE_FLOAT64 = 10,
  MIDGE_UINT64 = 12,
  MIDGE_UINT32 = 15,
  MIDGE_UINT16 = 16,
  MIDGE_INT4 = 17
} midge_type;

/* An input or output of the model. real value = scale * (element - zero_point). */
typedef struct midge_tensor {
  void* data; /* NULL if there is no such tensor, or it still awaits its caller's buffer. */
  size_t bytes;
  const int32_t* dims;
  int32_t rank;
  midge_type type;
  float scale; /* 0 if the tensor is not quantised. */
  int32_t zero_point;
} midge_tensor;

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

/* One kernel call. A node becomes no step (a reshape), one, or several. */
typedef struct midge_step {
  int32_t index;
  int32_t subgraph;
  int32_t node;
} midge_step;

/* Watches an invoke. Either function may be NULL. `before` returns false to skip the step. */
typedef struct midge_observer {
  bool (*before)(void* context, const midge_step* step);
  void (*after)(void* context, const midge_step* step);
  void* context;
} midge_observer;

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
