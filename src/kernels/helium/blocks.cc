#include "kernels/helium/blocks.h"

#include "kernels/helium/write_blocks.h"

namespace midge::helium {
namespace {

MIDGE_INLINE BlockSources<CompactScales> SourcesOf(const Call& call) {
  return {call.operand<const int8_t>(0),
          call.operand<const int32_t>(1),
          {call.operand<const int32_t>(2), call.params<BlockParams>().scale_count()}};
}

}  // namespace

Outcome LayOutProductBlocks(Call& call) {
  WriteProductBlocks(call.params<BlockParams>(), SourcesOf(call), call.operand<uint8_t>(3));
  return Outcome::kDone;
}

Outcome LayOutDepthwiseBlocks(Call& call) {
  WriteDepthwiseBlocks(call.params<BlockParams>(), SourcesOf(call), call.operand<uint8_t>(3));
  return Outcome::kDone;
}

}  // namespace midge::helium
