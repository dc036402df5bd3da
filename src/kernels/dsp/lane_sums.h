// Sums of int8 values, four neighbouring ones at a time.
#pragma once

#include <stdint.h>

namespace midge::dsp {

// Adds byte i of each of `count` words, which lie `step` bytes apart, to sums[i]. Sums wrap.
void AddLanes(const int8_t* first, uint32_t count, uint32_t step, int32_t (&sums)[4]);

}  // namespace midge::dsp
