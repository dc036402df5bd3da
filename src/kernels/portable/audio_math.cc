#include "kernels/portable/audio_math.h"

#include "kernels/portable/fixed_math.h"

namespace midge::portable {
namespace {

// ln(x) = 2 atanh((x - 1) / (x + 1)), whose series converges quickly from 1 to 2.
constexpr double NaturalLog(double x) {
  const double ratio = (x - 1) / (x + 1);
  double sum = 0;
  double power = ratio;
  for (int n = 1; n < 40; n += 2, power *= ratio * ratio) sum += power / n;
  return 2 * sum;
}

// How far log2(1 + x) lies above x, in Q16, at even steps from 0 to 1.
struct LogBulge {
  static constexpr uint32_t kStepBits = 9;
  static constexpr uint32_t kSteps = 1U << (16 - kStepBits);
  constexpr LogBulge() {
    for (uint32_t i = 1; i < kSteps; ++i) {
      const double x = static_cast<double>(i) / kSteps;
      at[i] = static_cast<uint16_t>(ConstantRound(65536 * (NaturalLog(1 + x) / NaturalLog(2) - x)));
    }
  }
  uint16_t at[kSteps + 1] = {};
};
constexpr LogBulge kLogBulge;
constexpr auto kLn2Q16 = static_cast<uint32_t>(NaturalLog(2) * 65536);

// The bits that follow the leading one, as a fraction of `bits` bits.
uint32_t Mantissa(uint32_t value, uint32_t length, uint32_t bits) {
  return value << (32 - length) << 1 >> (32 - bits);
}

// Rounded down.
uint32_t SquareRoot(uint32_t value) {
  uint32_t root = 0;
  for (uint32_t bit = 1U << (BitLength(value) / 2); bit != 0; bit >>= 1) {
    const uint32_t trial = root | bit;
    if (trial <= UINT16_MAX && trial * trial <= value) root = trial;
  }
  return root;
}

int16_t GainAt(uint32_t noise, const int16_t* curve) {
  if (noise <= 2) return curve[noise];
  const uint32_t octave = BitLength(noise);
  const int16_t* parabola = curve + (4 * octave - 6);
  const auto x = static_cast<int32_t>(Mantissa(noise, octave, 10));
  const int32_t slope = (parabola[2] * x >> 5) + parabola[1] * 32;
  return static_cast<int16_t>((WrappingAdd(WrappingMul(slope, x), 1 << 14) >> 15) + parabola[0]);
}

}  // namespace

uint32_t BitLength(uint32_t value) {
  return value == 0 ? 0 : static_cast<uint32_t>(32 - LeadingZeros(value));
}

uint32_t RoundedSquareRoot(uint64_t value) {
  // The top 32 bits give the root's top 16, and each bit below those is then tried in turn.
  const uint32_t low_bits = (BitLength(static_cast<uint32_t>(value >> 32)) + 1) / 2;
  uint32_t root = SquareRoot(static_cast<uint32_t>(value >> 2 * low_bits)) << low_bits;
  for (uint32_t bit = 1U << low_bits >> 1; bit != 0; bit >>= 1) {
    const uint32_t trial = root | bit;
    if (uint64_t{trial} * trial <= value) root = trial;
  }
  const uint32_t largest = low_bits == 0 ? UINT16_MAX : UINT32_MAX;
  return root != largest && uint64_t{root} * (root + 1) < value ? root + 1 : root;
}

uint32_t ScaledLog(uint32_t value, uint32_t scale) {
  const uint32_t length = BitLength(value);
  const uint32_t fraction = Mantissa(value, length, 16);
  const uint16_t* bulge = &kLogBulge.at[fraction >> LogBulge::kStepBits];
  const auto within_step = static_cast<int32_t>(fraction % (1U << LogBulge::kStepBits));
  // TFLM divides by the whole range here, where interpolation would divide by one step.
  const int32_t correction = bulge[0] + ((bulge[1] - bulge[0]) * within_step >> 16);
  const uint32_t log2 = ((length - 1) << 16) + fraction + static_cast<uint32_t>(correction);
  const auto ln = static_cast<uint32_t>((uint64_t{log2} * kLn2Q16 + (1U << 15)) >> 16);
  return (scale * ln + (1U << 15)) >> 16;
}

uint32_t NormalizeAmplitude(uint32_t signal, uint32_t noise, const int16_t* gain_curve,
                            uint32_t snr_shift) {
  const auto gain = static_cast<uint32_t>(GainAt(noise, gain_curve));
  const auto snr = static_cast<uint32_t>(uint64_t{signal} * gain >> snr_shift);
  // x^2 / 4 below 2, and x - 1 from there on.
  return snr < 2U << 12 ? snr * snr >> 20 : (snr >> 6) - (1U << 6);
}

}  // namespace midge::portable
