// For `midge stack`, which must tell on the host whether a device's set-up fits in its arena.
#pragma once

#include "runtime/lowering.h"

namespace midge {

inline constexpr uint32_t kSetUpRoomOnDevice = 240;

static_assert(sizeof(void*) != 4 || sizeof(Lowering) + sizeof(KeptTensors) <= kSetUpRoomOnDevice);

}  // namespace midge
