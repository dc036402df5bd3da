// What `midge bench --emit` generates for self_test.cc.
#pragma once

#include "midge/midge.h"

namespace self_test {

extern midge_config config;
extern const uint8_t kInputs[];    // Each input in turn.
extern const uint8_t kExpected[];  // Each output in turn.
extern const char* const kStepNames[];
extern uint32_t step_ticks[];
extern const uint32_t kStepCount;

}  // namespace self_test
