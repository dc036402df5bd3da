/* Skips nodes, by a list or to find the one that a fault comes from. docs/debugging.md has an
 * example. A node that is skipped leaves its outputs as they were. */
#ifndef MIDGE_BISECT_H_
#define MIDGE_BISECT_H_

#include "midge/log.h"
#include "midge/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this header is C. */

typedef struct midge_node_id {
  int32_t subgraph;
  int32_t node;
} midge_node_id;

typedef struct midge_skipper {
  midge_monitor monitor_;
  const midge_node_id* nodes_;
  size_t count_;
} midge_skipper;

/* A monitor to attach. The list must outlive it. */
midge_monitor* midge_skip_nodes(midge_skipper* skipper, const midge_node_id* nodes, size_t count);

/* A search that takes one boot for each trial. Declare it MIDGE_NO_INIT. */
typedef struct midge_bisection {
  midge_monitor monitor_;
  uint32_t private_[21];
} midge_bisection;

typedef enum midge_bisect_outcome {
  MIDGE_BISECT_SEARCHING,
  MIDGE_BISECT_FOUND,
  MIDGE_BISECT_NO_FAULT,     /* It passed with every node running. */
  MIDGE_BISECT_NOT_THE_MODEL /* It failed with every node skipped. */
} midge_bisect_outcome;

typedef struct midge_bisect_result {
  midge_bisect_outcome outcome;
  /* The fault appears once the nodes up to `trigger` run, and goes away if those up to `origin`
   * are skipped. They differ where one node does damage that a later one trips over. */
  midge_node_id trigger;
  midge_node_id origin;
  uint32_t trials;
} midge_bisect_result;

/* Call it once in each boot. Attach the monitor that it gives and run the model; the trial has
 * failed unless you then call midge_bisect_pass. Reset either way. NULL means that it is over. */
midge_monitor* midge_bisect_next(midge_bisection* bisection);
void midge_bisect_pass(midge_bisection* bisection);

midge_bisect_result midge_bisect_result_of(const midge_bisection* bisection);

/* Makes the next trial the first of a new search, as losing power does. */
void midge_bisect_forget(midge_bisection* bisection);

/* NOLINTEND(modernize-*,readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

#endif /* MIDGE_BISECT_H_ */
