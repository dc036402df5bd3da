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
  MIDGE_MISUSE,           /* The application broke a rule of this API. */
  MIDGE_BUSY,             /* Another task or an interrupt is inside the model; nothing changed. */
  MIDGE_PAUSED,           /* The budget is spent. Call again with the same midge_run to go on. */
  MIDGE_CANCELLED,        /* `detail` is 1 if the model's state must be reset. */
  MIDGE_TIMED_OUT,        /* A wait or a deadline ran out. */
  MIDGE_QUEUE_FULL,       /* The service refused or dropped the request. */
  MIDGE_MEMORY_DAMAGED    /* Checked mode found a write where none belongs. */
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

typedef struct midge_span {
  void* start;
  size_t bytes;
} midge_span;

enum { MIDGE_MAX_REGIONS = 4 };

/* Where a model lies in memory. A part that it lacks has no bytes. */
typedef struct midge_layout {
  midge_span model; /* The .tflite, or a compiled model's weights. */
  midge_span plan;
  midge_span state;
  midge_span activations;                /* Those in the arena. */
  midge_span regions[MIDGE_MAX_REGIONS]; /* Those in further regions. */
  /* For a compiled model, the CRC-32 of the .tflite that it came from. Otherwise 0. */
  uint32_t source_crc;
} midge_layout;

typedef enum midge_moment {
  MIDGE_ATTACHED, /* Once, to the new monitor alone. `layout` is set. */
  MIDGE_RUN_BEGINS,
  MIDGE_STEP_BEGINS,
  MIDGE_STEP_ENDS, /* Also after a step that failed or that another monitor skipped. */
  MIDGE_RUN_PAUSES,
  MIDGE_RUN_RESUMES,
  MIDGE_RUN_ENDS, /* However it ended, a cancel included. */
  MIDGE_WAS_RESET
} midge_moment;

typedef struct midge_event {
  midge_moment moment;
  midge_step step; /* The latest step, or the one at which a run resumes; else all -1. */
  bool skip;       /* Set it at MIDGE_STEP_BEGINS to skip the step. */
  /* The run's outcome so far. Give it a code to end the run, or refuse the attach, with it. */
  midge_status status;
  const midge_layout* layout;
} midge_event;

/* An observer that stays with one model, and hears of every run. Make it the first field of your
 * own struct. Monitors hear of each moment in the order in which they were attached. */
typedef struct midge_monitor {
  void (*notify)(struct midge_monitor* self, midge_event* event);
  struct midge_monitor* next_;
} midge_monitor;

/* An invoke that is done in slices. All zeros is one that has not begun, and it is so again when
 * the invoke has ended. */
typedef struct midge_run {
  uint32_t private_[6];
} midge_run;

/* A budget that never runs out. */
#define MIDGE_NO_BUDGET UINT32_MAX

/* midge.h documents the calls of the same names. */
typedef struct midge_model_calls {
  midge_status (*invoke_for)(void* instance, midge_run* run, uint32_t cycles);
  midge_status (*cancel)(void* instance, midge_run* run);
  midge_status (*reset)(void* instance);
  midge_tensor (*input)(const void* instance, size_t index);
  midge_tensor (*output)(const void* instance, size_t index);
  midge_layout (*layout)(const void* instance);
} midge_model_calls;

/* A model that is set up, whether interpreted, compiled or behind TFLM's API. */
typedef struct midge_model {
  const midge_model_calls* calls;
  void* instance;
} midge_model;

/* NOLINTEND(modernize-*) */

#endif /* MIDGE_TYPES_H_ */
