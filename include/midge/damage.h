/* What checked mode reports. A model compiled with --checked carries a copy of this file, so its
 * structs never change. */
#ifndef MIDGE_DAMAGE_H_
#define MIDGE_DAMAGE_H_

#include "midge/types.h"

/* NOLINTBEGIN(modernize-*): this header is C. */

typedef enum midge_damage_kind {
  MIDGE_NO_DAMAGE = 0,
  MIDGE_WROTE_PAST,   /* The furthest write lies `bytes` past the buffer's end. */
  MIDGE_WROTE_BEFORE, /* The same, before its start. */
  MIDGE_CHANGED,      /* The buffer's content changed, though the step may not write it. */
  MIDGE_MISALIGNED,   /* The application pointed `data` at an address that kernels cannot use. */
  /* The application altered that field of an input or output. */
  MIDGE_ALTERED_DIMS,
  MIDGE_ALTERED_TYPE,
  MIDGE_ALTERED_BYTES,
  MIDGE_ALTERED_DATA,
  /* Only the search for unwritten outputs finds these two. */
  MIDGE_LEFT_UNWRITTEN, /* `bytes` in all; the longest stretch of them starts at `offset`. */
  MIDGE_READ_UNWRITTEN  /* The tensor's values depend on what the memory held before. */
} midge_damage_kind;

typedef enum midge_buffer_kind {
  MIDGE_NO_BUFFER = 0,
  MIDGE_TENSOR_BUFFER,
  MIDGE_SCRATCH_BUFFER,
  MIDGE_PERSISTENT_BUFFER, /* An operator's state or persistent data, or a variable. */
  MIDGE_PLAN_BUFFER,
  MIDGE_WEIGHTS_BUFFER
} midge_buffer_kind;

/* Each index is -1 if it does not apply. */
typedef struct midge_buffer {
  int32_t kind; /* A midge_buffer_kind. */
  uint32_t bytes;
  int32_t subgraph;
  int32_t node; /* The one that asked for the buffer, or writes the tensor. */
  int32_t tensor;
  int32_t input; /* Which of the model's inputs or outputs it is. */
  int32_t output;
  midge_step reader; /* The next step of another node to use it. */
} midge_buffer;

typedef struct midge_damage {
  int32_t kind;    /* A midge_damage_kind. */
  midge_step step; /* The step that did it; all -1 if none is known. */
  bool in_invoke;  /* It happened during an invoke, even if the step is not known. */
  bool at_least;   /* The writes went on beyond the guard, so `bytes` may be too few. */
  uint32_t bytes;
  uint32_t offset;
  midge_buffer buffer;
  midge_buffer victim; /* What a write past or before the buffer ran into, if anything. */
} midge_damage;

/* When checked mode takes the checksum of the weights. */
typedef enum midge_weight_checks {
  MIDGE_WEIGHTS_EACH_INVOKE = 0, /* Before and after it. */
  MIDGE_WEIGHTS_EACH_STEP,       /* Slow, but it names the node. */
  MIDGE_WEIGHTS_NEVER            /* For weights in flash. */
} midge_weight_checks;

/* Takes one line of a dump or a trace, which has no line ending. */
typedef void (*midge_print_line)(void* context, const char* line);

/* NOLINTEND(modernize-*) */

#endif /* MIDGE_DAMAGE_H_ */
