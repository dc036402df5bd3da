#include "runtime/crc32.h"

namespace midge {

// Bit by bit, since a table would be larger than all who call this.
uint32_t Crc32(const void* data, size_t bytes, uint32_t crc) {
  constexpr uint32_t kPolynomial = 0xEDB88320;
  crc = ~crc;
  for (size_t i = 0; i < bytes; ++i) {
    crc ^= static_cast<const uint8_t*>(data)[i];
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (kPolynomial & (0 - (crc & 1)));
  }
  return ~crc;
}

}  // namespace midge
