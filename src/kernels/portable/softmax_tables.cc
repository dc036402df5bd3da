#include "kernels/portable/softmax_tables.h"

#include "kernels/fixed_point.h"
#include "kernels/portable/constant_math.h"

namespace midge::portable {
namespace {

constexpr float Round(float x) { return static_cast<float>(ConstantRound(double{x})); }

// Each entry gives up half of what the chord misses by at the middle of its step. All of it is in
// float, one operation at a time, because TFLM's roundings show in the entries.
constexpr SoftmaxTable Tabulate(float (*function)(float), float start, float width) {
  constexpr float kOutputStep = 2.0F / 65535;
  constexpr float kTop = kOutputStep * INT16_MAX;
  constexpr float kBottom = kOutputStep * INT16_MIN;
  constexpr float kOne = 65536 / (kTop - kBottom);
  const float step = width / SoftmaxTable::kSteps;
  SoftmaxTable table = {};
  for (int32_t index = 0; index <= SoftmaxTable::kSteps; ++index) {
    const float offset = static_cast<float>(index) * step;
    const float next_offset = static_cast<float>(index + 1) * step;
    const float x = start + offset;
    float entry = Round(function(x) * kOne);
    if (index != SoftmaxTable::kSteps) {
      const float next = function(start + next_offset) * kOne;
      const float miss = Round((next + entry) / 2) - Round(function(x + step / 2) * kOne);
      entry -= Round(miss / 2);
    }
    table.values[index] = static_cast<int16_t>(Min<float>(entry, INT16_MAX));
  }
  return table;
}

constexpr float Exp(float x) { return static_cast<float>(ConstantExp(double{x})); }
constexpr float Reciprocal(float x) { return 1 / (1 + x); }

constexpr float kExpWidth = 10.0F / 65535 * 65535;
constexpr float kReciprocalWidth = 1.0F / 65535 * 65535;

}  // namespace

constexpr SoftmaxTable kExpTable = Tabulate(Exp, -kExpWidth, kExpWidth);
constexpr SoftmaxTable kReciprocalTable = Tabulate(Reciprocal, 0, kReciprocalWidth);

}  // namespace midge::portable
