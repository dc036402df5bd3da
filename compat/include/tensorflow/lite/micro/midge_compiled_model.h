// What `midge compile --tflm-api` gives GetModel in place of a model's bytes.
#pragma once

#include "midge/midge.h"

namespace midge {
namespace tflm {

struct CompiledModel {
  // It lies where a .tflite file has "TFL3". Its last letter is this struct's version.
  static constexpr uint32_t kIdentifier = 'M' | 'D' << 8 | 'G' << 16 | '1' << 24;

  uint32_t unused;
  uint32_t identifier;
  // Readies an interpreter whose state starts at `arena`, with its activations right after.
  midge_status (*init)(midge_interpreter* interpreter, void* arena, size_t size,
                       const midge_span* regions);
  uint32_t state_bytes;  // Both are multiples of 16.
  uint32_t activation_bytes;
  uint32_t region_count;
  // Each is a count, and then that many of the original model's tensor indices.
  const int32_t* inputs;
  const int32_t* outputs;
};

}  // namespace tflm
}  // namespace midge
