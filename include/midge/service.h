/* The inference service: one worker owns the models, and tasks and interrupts send it requests.
 * Times are in the port's ticks. docs/rtos.md has examples. */
#ifndef MIDGE_SERVICE_H_
#define MIDGE_SERVICE_H_

#include "midge/port.h"

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-*): this header is C. */

typedef struct midge_request midge_request;
typedef struct midge_service midge_service;

/* A model to put in the place of one that is serving. */
typedef struct midge_update {
  midge_model model;
  /* If it is not NULL, the worker calls it to set `model` up, at a moment when no model is running.
   * Use it where set-up writes to memory that models share. */
  midge_status (*set_up)(midge_request* request);
  /* If `file` is not NULL, its bytes must have this CRC-32, as zlib computes it. */
  const void* file;
  size_t file_bytes;
  uint32_t file_crc;
  /* If it is not NULL, the trial run must give exactly these outputs, one after another. */
  const void* expected_output;
  size_t expected_bytes;
  /* The scales and zero points of inputs and outputs may differ from the old model's. */
  bool allow_new_quantisation;
} midge_update;

/* Start from all zeros. From its submission to its answer, the request and its buffers must stay
 * where and as they are. After that it may be submitted again. */
struct midge_request {
  uint32_t model;    /* An index into the service's models. */
  int32_t priority;  /* A higher one goes first; equal ones go in order. */
  uint32_t deadline; /* Give up this many ticks after submission; 0 means never. */
  bool reset;        /* Reset the model's state first. */

  /* All of the model's inputs, one after another, and the same for its outputs. */
  const void* input;
  size_t input_bytes;
  void* output;
  size_t output_bytes;

  /* The worker calls these, where they are not NULL, instead of copying from `input` and to
   * `output`. False ends the request with MIDGE_BAD_DATA. */
  bool (*write_inputs)(midge_request* request, midge_model model);
  bool (*read_outputs)(midge_request* request, midge_model model);
  /* The worker calls it once for each accepted submission, however that ended. From then on it
   * does not touch the request. */
  void (*done)(midge_request* request, const midge_status* status);
  void* context;

  /* The answer, once midge_service_poll or midge_service_wait has returned true. After
   * MIDGE_CANCELLED or MIDGE_TIMED_OUT, a `detail` of 1 says that the model's state was reset. */
  midge_status status;

  midge_service* service_;
  midge_request* next_;
  const midge_update* update_;
  uint32_t submitted_at_;
  uint8_t ending_;
};

/* Each accepted request ends as one of succeeded, failed, cancelled, expired and dropped. */
typedef struct midge_model_statistics {
  uint32_t accepted, refused; /* Refused for a full queue. */
  uint32_t succeeded, failed, cancelled, expired, dropped;
  uint32_t started;
  uint32_t overtakes; /* Starts while another model's run was paused. */
  uint32_t swaps;
  uint32_t longest_wait; /* From submission to start. */
  uint32_t longest_run;  /* The time in one request's slices, so without that of overtakers. */
  uint64_t total_wait, total_run; /* Over all that started. */
} midge_model_statistics;

typedef struct midge_queue_statistics {
  uint32_t depth, greatest_depth;
  int32_t unused_stack; /* The bytes that the worker has never used; -1 if the port cannot tell. */
} midge_queue_statistics;

/* Set `model`, which must be set up, and leave the rest as zeros. From then on only the worker may
 * use the model. */
typedef struct midge_served_model {
  midge_model model;

  midge_request* request_;
  midge_model running_;
  midge_run run_;
  uint32_t run_ticks_;
  midge_model_statistics statistics_;
} midge_served_model;

typedef enum midge_when_full {
  MIDGE_REFUSE_NEW,
  /* Drop the oldest request of the lowest priority. If all outrank the new one, refuse that. */
  MIDGE_DROP_OLDEST
} midge_when_full;

enum { MIDGE_DEFAULT_SLICE_CYCLES = 50000, MIDGE_MAX_QUEUE_CAPACITY = 256 };

typedef struct midge_service_config {
  const midge_port* port;
  /* Models may share activations. Those that share none can overtake each other. */
  midge_served_model* models;
  size_t model_count;
  uint32_t capacity; /* How many requests may wait, apart from those that are running. */
  midge_when_full when_full;
  uint32_t slice_cycles; /* From one yield point to the next; 0 gives the default. */
} midge_service_config;

/* The fields are private. */
struct midge_service {
  midge_service_config config_;
  midge_request* queue_;
  midge_request* ended_;
  midge_request* last_ended_;
  const midge_request* answering_;
  struct midge_waiter* waiters_;
  void* worker_;
  int32_t own_priority_, lent_priority_;
  uint32_t lenders_, depth_, greatest_depth_;
  bool working_, asleep_, stopped_;
  midge_os_object wake_;
};

/* Call it before any other. It refuses models that would overwrite each other's plan or state. */
midge_status midge_service_init(midge_service* service, const midge_service_config* config);

/* ---- For the worker ---- */

/* The body of the worker's task. It returns after midge_service_stop. */
void midge_service_serve(void* service);

/* For a worker's loop of your own, or a bare-metal main loop. It gives the answers that are due and
 * runs one slice. With nothing to do, it sleeps until a request comes or `timeout` has passed, and
 * returns false. Any task but the worker gets false at once. */
bool midge_service_work(midge_service* service, uint32_t timeout);

/* The worker is the first task that serves or works. Naming it earlier lets waiting tasks lend it
 * their priority before it has ever run. `task` is the kernel's handle. */
void midge_service_set_worker(midge_service* service, void* task);

/* ---- For tasks and interrupts; none of these blocks ---- */

/* After MIDGE_OK the request is answered exactly once. After anything else it was not taken, and
 * `done` is not called: MIDGE_QUEUE_FULL, or MIDGE_BUSY while it still awaits an earlier answer. */
midge_status midge_service_submit(midge_service* service, midge_request* request);

/* Whether the request has its answer, and `done` has returned. */
bool midge_service_poll(midge_service* service, const midge_request* request);

/* The answer comes by the next yield point: MIDGE_CANCELLED, unless the request has finished by
 * then. Until it has come, the request is still the service's. */
void midge_service_cancel(midge_service* service, midge_request* request);

/* Cancels every request, and refuses all later ones. */
void midge_service_stop(midge_service* service);

/* All zeros for an index that is too large. */
midge_model_statistics midge_service_model_statistics(midge_service* service, uint32_t model);

/* ---- For tasks ---- */

/* As midge_service_poll, but it waits, and meanwhile lends the worker the caller's priority. After
 * false, the request is still the service's. If the worker itself calls it, it works meanwhile.
 * In a request's callback, or in an interrupt under a kernel, it only polls. On bare metal an
 * interrupt counts as the worker, and so would run the inference itself. */
bool midge_service_wait(midge_service* service, const midge_request* request, uint32_t timeout);

/* Submits, waits and returns the answer. The request's deadline bounds the wait. */
midge_status midge_service_run(midge_service* service, midge_request* request);

/* Checks the update's CRC, and submits `trial` as a request to replace its model. The worker checks
 * that the new model is set up, has the old one's inputs and outputs, and overlaps nothing that
 * lasts. Then it runs the trial on it. If the answer is MIDGE_OK, the new model serves from a reset
 * state, and the old one's memory is free. Otherwise the old one serves on. `update` must last
 * until the answer. */
midge_status midge_service_swap(midge_service* service, midge_request* trial,
                                const midge_update* update);

midge_queue_statistics midge_service_queue_statistics(midge_service* service);

/* NOLINTEND(modernize-*) */

#ifdef __cplusplus
}
#endif

#endif /* MIDGE_SERVICE_H_ */
