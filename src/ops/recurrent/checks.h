// What the recurrent operators' prepare functions share.
#pragma once

#include "ops/node.h"

namespace midge {

inline constexpr int8_t kTanhActivation = 4;
inline constexpr int8_t kSignBitActivation = 5;

bool RequireMatrix(Node& node, const Tensor& tensor, Type type, uint32_t rows, uint32_t columns);

// A variable with a row for each batch.
bool RequireState(Node& node, const Tensor& tensor, Type type, uint32_t batches, uint32_t columns);

}  // namespace midge
