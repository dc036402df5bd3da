// The integer functions of an audio front end, with the bits of TFLM's.
#pragma once

#include <stdint.h>

namespace midge::portable {

// How many bits the value needs; 0 for 0.
uint32_t BitLength(uint32_t value);

// Rounded to nearest, but never wider than half of the words that the value needs.
uint32_t RoundedSquareRoot(uint64_t value);

// About scale * ln(value), for a value above 0. It wraps at 2^16.
uint32_t ScaledLog(uint32_t value, uint32_t scale);

// A gain curve holds its values at 0, 1 and 2, then a parabola for each octave, 4 entries apart.
inline constexpr uint32_t kGainCurveSize = 125;

// Per-channel amplitude normalisation: the signal times the curve's gain for that noise, shifted
// right by `snr_shift` (below 64) to Q12, then compressed to Q6.
uint32_t NormalizeAmplitude(uint32_t signal, uint32_t noise, const int16_t* gain_curve,
                            uint32_t snr_shift);

}  // namespace midge::portable
