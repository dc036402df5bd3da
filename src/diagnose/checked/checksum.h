// A checksum that is fast enough to take after every step. It differs between cores, so it is never
// stored or shown.
#pragma once

#include <stdint.h>

namespace midge {

// `data` is aligned to 4 bytes.
uint32_t Checksum(const void* data, uint32_t bytes, uint32_t sum = 0);

}  // namespace midge
