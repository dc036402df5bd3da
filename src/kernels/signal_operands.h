// The order of every signal kernel's operands. One that a kernel lacks is absent.
#pragma once

#include <stdint.h>

namespace midge::signal_operand {

enum : uint8_t {
  kInput,
  kOutput,
  kSecondOutput,
  kMemory,  // Its state, or its table.
  kSecondInput,
  kMost = kSecondInput + 5
};

}  // namespace midge::signal_operand
