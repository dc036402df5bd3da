// Why a call failed. The sentences stay in reasons.def until a firmware asks for one.
#pragma once

#include <stdint.h>

#include "midge/midge.h"

namespace midge {

enum class ReasonIndex : uint16_t {
  kNone,
#define MIDGE_REASON(name, code, sentence) name,
#include "ops/reasons.def"
#undef MIDGE_REASON
};

// A reason carries its public code in its low bits, so that no table is needed to find it.
inline constexpr uint32_t kCodeBits = 3;

enum class Reason : uint16_t {
#define MIDGE_REASON(name, code, sentence) \
  name = static_cast<uint16_t>(ReasonIndex::name) << kCodeBits | MIDGE_##code,
#include "ops/reasons.def"
#undef MIDGE_REASON
};

// A failure that has no place in the model yet.
inline midge_status StatusOf(Reason reason, int32_t needed = 0, int32_t found = 0) {
  const auto value = static_cast<uint16_t>(reason);
  return {
      static_cast<uint8_t>(value & ((1U << kCodeBits) - 1)), 0, value, -1, -1, -1, needed, found};
}

}  // namespace midge
