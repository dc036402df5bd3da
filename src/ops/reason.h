// Why a call failed. The sentences stay in reasons.def until a firmware asks for one.
#pragma once

#include <stdint.h>

#include "midge/midge.h"
#include "ops/invoke_reason.h"

namespace midge {

enum class ReasonIndex : uint16_t {
  kNone,
#define MIDGE_REASON(name, code, sentence) name,
#include "ops/reasons.def"
#undef MIDGE_REASON
};

enum class Reason : uint16_t {
#define MIDGE_REASON(name, code, sentence) \
  name = static_cast<uint16_t>(ReasonIndex::name) << kCodeBits | MIDGE_##code,
#include "ops/reasons.def"
#undef MIDGE_REASON
};

inline midge_status StatusOf(Reason reason, int32_t needed = 0, int32_t found = 0) {
  return StatusOf(static_cast<InvokeReason>(reason), needed, found);
}

}  // namespace midge
