/* The types that the interpreter and compiled models share. A compiled model carries a copy of this
 * file, so its structs never change. */
#ifndef MIDGE_TYPES_H_
#define MIDGE_TYPES_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* NOLINTBEGIN(modernize-*): this header is C. */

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

/* NOLINTEND(modernize-*) */

#endif /* MIDGE_TYPES_H_ */
