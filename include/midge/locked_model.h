/* A model that tasks take turns at. Between lock and unlock, one task writes the inputs, invokes
 * and reads the outputs. locked_model.hpp has the scoped guard. */
#ifndef MIDGE_LOCKED_MODEL_H_
#define MIDGE_LOCKED_MODEL_H_

#include "midge/port.h"

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-*): this header is C. */

/* The fields are private. */
typedef struct midge_locked_model {
  const midge_port* port_;
  midge_model model_;
  void* holder_;
  midge_os_object mutex_;
} midge_locked_model;

/* Call it once, before any task locks. There is nothing to tear down. */
midge_status midge_locked_model_init(midge_locked_model* locked, const midge_port* port,
                                     midge_model model);

/* While a task waits here, the holder runs at that task's priority. MIDGE_TIMED_OUT if the time
 * ran out. MIDGE_BUSY at once if the caller holds the lock, or on bare metal if anybody does. */
midge_status midge_lock(midge_locked_model* locked, uint32_t timeout);
/* MIDGE_MISUSE, with no effect, unless the caller holds the lock. */
midge_status midge_unlock(midge_locked_model* locked);

/* NOLINTEND(modernize-*) */

#ifdef __cplusplus
}
#endif

#endif /* MIDGE_LOCKED_MODEL_H_ */
