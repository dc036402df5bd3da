#include "ops/invoke_reason.h"

namespace midge {

midge_status StatusOf(InvokeReason reason, int32_t needed, int32_t found) {
  const auto value = static_cast<uint16_t>(reason);
  const auto code = static_cast<uint8_t>(value & ((1U << kCodeBits) - 1));
  return {code, 0, value, -1, -1, -1, needed, found};
}

}  // namespace midge
