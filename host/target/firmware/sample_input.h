// The input that `midge bench` makes up when it is given none, the same on every target.
#pragma once

#include <stdint.h>

#include "midge/midge.h"

namespace midge {

// Quantised elements cover their range, and floats lie in [0.5, 1). Wider integers are often
// indices, so they are zero, as is all else. Works by bytes, to need no library code.
inline void FillWithSample(const midge_tensor& tensor) {
  const bool quantized =
      tensor.type == MIDGE_INT8 || tensor.type == MIDGE_UINT8 || tensor.type == MIDGE_INT16;
  auto* bytes = static_cast<volatile uint8_t*>(tensor.data);
  uint32_t state = 1;
  for (size_t i = 0; i < tensor.bytes; ++i) {
    state = state * 1664525U + 1013904223U;
    const auto noise = static_cast<uint8_t>(state >> 24);
    if (tensor.type == MIDGE_FLOAT32) {
      bytes[i] = i % 4 == 3 ? 0x3F : noise & 0x7F;
    } else {
      bytes[i] = quantized ? noise : 0;
    }
  }
}

}  // namespace midge
