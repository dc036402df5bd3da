#pragma once

#include <stddef.h>
#include <stdint.h>

namespace midge {

// The CRC-32 of zlib and PNG. Pass an earlier result as `crc` to go on from it.
uint32_t Crc32(const void* data, size_t bytes, uint32_t crc = 0);

}  // namespace midge
