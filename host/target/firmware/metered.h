// What the two firmwares of `midge bench` share. They print a line "KEY NUMBER" per result.
#pragma once

#include "midge/midge.h"

extern "C" {
// The meter counts what runs between these two.
void meter_begin();
void meter_end();
}

namespace metered {

// Fills the arena, and describes it and the model.
void Configure(midge_config& config);
void FillInputs();

// Unless the status is good, prints its bytes under the key "status" and exits.
void Require(const midge_status& status);
void Report(const char* key, uint32_t number);

}  // namespace metered
