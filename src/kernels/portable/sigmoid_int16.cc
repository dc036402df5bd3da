#include "kernels/portable/sigmoid_int16.h"

#include "kernels/fixed_point.h"
#include "kernels/portable/constant_math.h"

namespace midge::portable {
namespace {

constexpr double Sample(double position) { return 65536 / (1 + ConstantExp(-position / 24)); }

// Each entry is raised by half of what a chord falls short at the middle of its step, which evens
// out the error of interpolation.
constexpr SigmoidTable MakeSigmoidTable() {
  SigmoidTable table = {};
  for (uint32_t index = 0; index < SigmoidTable::kLast; ++index) {
    const double shortfall = Sample(index + 0.5) - (Sample(index) + Sample(index + 1)) / 2;
    table.values[index] = static_cast<uint16_t>(ConstantRound(Sample(index) + shortfall / 2));
  }
  table.values[SigmoidTable::kLast] = UINT16_MAX;
  return table;
}

template <int32_t (*kFunction)(int32_t)>
MIDGE_INLINE void Apply(const int16_t* input, int16_t* output, uint32_t count, SigmoidScale scale) {
  if (count == 0) return;
  const auto half = static_cast<int32_t>((uint32_t{1} << scale.shift) >> 1);
  const int16_t* const end = output + count;
  do {
    const int32_t x = WrappingAdd(WrappingMul(*input++, scale.multiplier), half) >> scale.shift;
    *output++ = static_cast<int16_t>(kFunction(x));
  } while (output != end);
}

}  // namespace

constexpr SigmoidTable kSigmoidTable = MakeSigmoidTable();

void SigmoidRow(const int16_t* input, int16_t* output, uint32_t count, const SigmoidScale& scale) {
  Apply<SigmoidQ15>(input, output, count, scale);
}

void TanhRow(const int16_t* input, int16_t* output, uint32_t count, const SigmoidScale& scale) {
  Apply<TanhQ15>(input, output, count, scale);
}

}  // namespace midge::portable
