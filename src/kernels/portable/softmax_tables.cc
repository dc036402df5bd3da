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

// No entry is below this, nor more than 3 above.
constexpr uint32_t LeastReciprocal(uint32_t index) {
  return (uint32_t{SoftmaxTable::kSteps} << 15) / (SoftmaxTable::kSteps + index) - 1;
}

// Two bits an entry.
struct Excesses {
  uint8_t bytes[SoftmaxTable::kSteps / 4 + 1];
  bool all_fit;
};

constexpr Excesses PackReciprocals() {
  const SoftmaxTable table = Tabulate(Reciprocal, 0, kReciprocalWidth);
  Excesses packed = {{}, true};
  for (uint32_t index = 0; index <= SoftmaxTable::kSteps; ++index) {
    const uint32_t excess = static_cast<uint32_t>(table.values[index]) - LeastReciprocal(index);
    packed.bytes[index / 4] |= static_cast<uint8_t>(excess << index % 4 * 2);
    packed.all_fit = packed.all_fit && excess <= 3;
  }
  return packed;
}

constexpr Excesses kExcesses = PackReciprocals();
static_assert(kExcesses.all_fit);

}  // namespace

constexpr SoftmaxTable kExpTable = Tabulate(Exp, -kExpWidth, kExpWidth);

int32_t ReciprocalEntry(uint32_t index) {
  const uint32_t byte = kExcesses.bytes[index / 4];
  return static_cast<int32_t>(LeastReciprocal(index) + (byte >> index % 4 * 2 & 3));
}

}  // namespace midge::portable
