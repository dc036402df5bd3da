#include "kernels/portable/unpack_int4.h"

namespace midge::portable {
namespace {

MIDGE_INLINE int8_t LowNibble(uint32_t byte) {
  return static_cast<int8_t>(static_cast<int32_t>(byte << 28) >> 28);
}

}  // namespace

Outcome UnpackInt4(Call& call) {
  const uint32_t count = call.params<UnpackInt4Params>().count;
  const auto* packed = call.operand<const uint8_t>(0);
  auto* output = call.operand<int8_t>(1);
  for (const uint8_t* end = packed + count / 2; packed != end; output += 2) {
    const uint32_t byte = *packed++;
    output[0] = LowNibble(byte);
    output[1] = LowNibble(byte >> 4);
  }
  if (count % 2 != 0) *output = LowNibble(*packed);
  return Outcome::kDone;
}

}  // namespace midge::portable
