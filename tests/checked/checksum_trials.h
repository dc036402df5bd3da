// Changes that a checksum must notice. The host and the emulated boards both run them.
#pragma once

#include <stdint.h>

#include "diagnose/checked/checksum.h"

namespace midge::test {

// Returns how many changes went unnoticed.
inline uint32_t CountMissedChanges() {
  // Whole blocks of every size that a core uses, and then single words and bytes.
  constexpr uint32_t kBytes = 2 * 192 + 2 * 16 + 11;
  alignas(16) static uint8_t memory[4 + kBytes + 1];
  uint8_t* const bytes = memory + 4;
  uint32_t missed = 0;
  const auto attempt = [&](auto flip) {
    const uint32_t before = Checksum(bytes, kBytes);
    flip();
    missed += Checksum(bytes, kBytes) == before ? 1 : 0;
    flip();
  };
  for (uint32_t seed = 0; seed < 2; ++seed) {
    for (uint32_t i = 0; i < kBytes; ++i) bytes[i] = static_cast<uint8_t>(seed * i * 37);
    for (uint32_t bit = 0; bit < kBytes * 8; ++bit) {
      attempt([&] { bytes[bit / 8] ^= static_cast<uint8_t>(1U << bit % 8); });
    }
    for (uint32_t first = 0; first < kBytes / 4; ++first) {
      for (uint32_t last = first + 1; last < kBytes / 4; ++last) {
        // The signs of two floats, and then a memset over all between them.
        attempt([&] {
          bytes[first * 4 + 3] ^= 0x80;
          bytes[last * 4 + 3] ^= 0x80;
        });
        attempt([&] {
          for (uint32_t i = first * 4; i < last * 4; ++i) bytes[i] ^= 0xFF;
        });
      }
    }
  }
  // Nor may it look beyond its bytes.
  const uint32_t before = Checksum(bytes, kBytes);
  bytes[-1] ^= 1;
  bytes[kBytes] ^= 1;
  return missed + (Checksum(bytes, kBytes) != before ? 1 : 0);
}

}  // namespace midge::test
