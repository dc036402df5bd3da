#include "kernels/portable/splice.h"

#include "kernels/portable/copy.h"

namespace midge::portable {

Outcome Splice(Call& call) {
  const auto& params = call.params<SpliceParams>();
  auto* output = call.operand<uint8_t>(0);
  const uint8_t* kept = call.operand<const uint8_t>(1) + params.skipped_bytes;
  if (output != kept) CopyBytes(output, kept, params.kept_bytes);
  CopyBytes(output + params.kept_bytes, call.operand<const uint8_t>(2), params.appended_bytes);
  return Outcome::kDone;
}

}  // namespace midge::portable
