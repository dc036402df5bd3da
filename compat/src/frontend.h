// The fixed-point formats that the front end's set-up and its processing share.
#pragma once

#include "kernels/portable/audio_math.h"
#include "tensorflow/lite/experimental/microfrontend/lib/frontend.h"

namespace midge::tflm {

inline constexpr int kWindowBits = 12;
inline constexpr int kWeightBits = 12;
inline constexpr int kShareBits = 14;

// The FFT divides by its length, and the root leaves half of the weights' fraction bits.
inline int CorrectionBits(size_t fft_size) {
  return static_cast<int>(portable::BitLength(static_cast<uint32_t>(fft_size))) - 1 -
         kWeightBits / 2;
}

}  // namespace midge::tflm
