#include "kernels/portable/quantize_blocks.h"

#include "kernels/fixed_point.h"

namespace midge::portable {
namespace {

// Without their signs, floats are ordered as their bits are, with the NaNs last.
union Magnitude {
  float real;
  uint32_t bits;
};

constexpr uint32_t kInfinityBits = 0x7F800000;
constexpr uint32_t kLeastBits = (127 - 110) << 23;  // 32767 over this is still finite.

}  // namespace

Outcome QuantizeBlocks(Call& call) {
  const auto& params = call.params<QuantizeBlocksParams>();
  const auto* input = call.operand<const float>(0);
  auto* output = call.operand<int16_t>(1);
  auto* scales = call.operand<float>(2);
  for (uint32_t block = 0; block < params.blocks; ++block) {
    const float* const end = input + params.block_size;
    Magnitude largest;
    largest.bits = kLeastBits;
    const float* value = input;
    do {
      largest.bits = Max<uint32_t>(largest.bits, Magnitude{*value++}.bits & INT32_MAX);
    } while (value != end);
    scales[block] = largest.real / INT16_MAX;
    if (largest.bits >= kInfinityBits) {
      for (; input != end; ++input) *output++ = 0;
      continue;
    }
    const float inverse = INT16_MAX / largest.real;
    do {
      // Made positive, so that the cast rounds down.
      const float raised = Unfused(*input++ * inverse) + 32768.5F;
      *output++ = static_cast<int16_t>(static_cast<int32_t>(raised) - 32768);
    } while (input != end);
  }
  return Outcome::kDone;
}

}  // namespace midge::portable
