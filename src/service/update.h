// The checks that a new model passes before it replaces an old one.
#pragma once

#include "midge/service.h"

namespace midge::service {

midge_status CheckFile(const midge_update& update);

// Sets the model up if the update asks for that, and checks that it can stand in for the old one.
midge_status PrepareUpdate(const midge_service& service, midge_request& trial);

midge_status CheckTrialOutput(const midge_update& update);

}  // namespace midge::service
