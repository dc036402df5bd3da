// The first few values of Reason, for code that a compiled model carries without the operators.
#pragma once

#include <stdint.h>

#include "kernels/call.h"
#include "midge/types.h"

namespace midge {

// A reason carries its public code in its low bits, so that no table is needed to find it.
inline constexpr uint32_t kCodeBits = 3;

enum class InvokeReasonIndex : uint16_t {
  kNone,
#define MIDGE_REASON(name, code, sentence) name,
#include "ops/invoke_reasons.def"
#undef MIDGE_REASON
};

enum class InvokeReason : uint16_t {
#define MIDGE_REASON(name, code, sentence) \
  name = static_cast<uint16_t>(InvokeReasonIndex::name) << kCodeBits | MIDGE_##code,
#include "ops/invoke_reasons.def"
#undef MIDGE_REASON
};

// A kernel's fault as a failure.
constexpr InvokeReason ReasonOf(Outcome fault) {
  const uint32_t place =
      static_cast<uint32_t>(fault) - static_cast<uint32_t>(Outcome::kIndexOutOfRange);
  return static_cast<InvokeReason>(static_cast<uint32_t>(InvokeReason::kIndexOutOfRange) +
                                   (place << kCodeBits));
}

// A failure that has no place in the model yet.
midge_status StatusOf(InvokeReason reason, int32_t needed = 0, int32_t found = 0);

}  // namespace midge
