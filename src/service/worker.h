// What the worker does between two yield points.
#pragma once

#include "midge/service.h"

namespace midge::service {

// Answers the requests that must end, and then starts the most urgent one or runs a slice of it.
// False if there was nothing to do.
bool DoWork(midge_service& service);

}  // namespace midge::service
