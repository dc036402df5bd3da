// Calls the function that stands for a custom operator in a compiled model.
#pragma once

#include "kernels/call.h"
#include "midge/types.h"

namespace midge::portable {

struct UserTensor {
  uint32_t bytes;
  uint32_t type;
  float scale;
  int32_t zero_point;
  int32_t rank;
  int32_t dims[6];
};

// A UserTensor for each input and output follows it.
struct UserFunctionParams {
  uint32_t input_count;
  uint32_t output_count;
  uint32_t options_bytes;
};

// The room in scratch for each tensor's view, on any core.
inline constexpr uint32_t kUserViewBytes = 40;

using UserFunction = int (*)(const midge_tensor* inputs, size_t input_count,
                             const midge_tensor* outputs, size_t output_count,
                             const uint8_t* options, size_t options_size);

// Operands: scratch, the options, the inputs and the outputs.
Outcome CallUserFunction(Call& call, UserFunction function);

}  // namespace midge::portable
