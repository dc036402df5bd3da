#include "kernels/portable/pad.h"

#include "kernels/portable/copy.h"

namespace midge::portable {

Outcome Pad(Call& call) {
  const auto& params = call.params<PadParams>();
  const auto* input = call.operand<const uint8_t>(0);
  auto* output = call.operand<uint8_t>(1);
  const uint32_t run_bytes = params.copy.run_bytes();
  uint32_t written = 0;
  CopyCursor cursor(params.copy, 1);
  do {
    FillBytes(output + written, params.pattern, cursor.to - written);
    CopyBytes(output + cursor.to, input + cursor.from, run_bytes);
    written = cursor.to + run_bytes;
  } while (cursor.Advance());
  FillBytes(output + written, params.pattern, params.output_bytes - written);
  return Outcome::kDone;
}

}  // namespace midge::portable
