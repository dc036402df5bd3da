// Turns damage into a sentence. Only a firmware that asks for one carries these strings.
#pragma once

#include "midge/damage.h"

namespace midge {

// As midge_describe. `operator_name` is that of the damage's step, or empty.
size_t DescribeDamage(const midge_damage& damage, const char* operator_name, char* text,
                      size_t size);

}  // namespace midge
