// The constants of a real FFT. They are the same on every core, because no libm is involved.
#pragma once

#include <stdint.h>

namespace midge::portable {

template <typename T>
struct Complex {
  T re;
  T im;
};

enum class FftDirection : uint8_t { kForward, kInverse };

inline constexpr uint32_t kMaxFftLength = 65536;

// Whether the length is even, at most kMaxFftLength, and has no prime factor above 5.
bool IsFftLength(uint32_t length);

// The radix of the pass that leaves `blocks` / radix transforms of the `blocks` that it finds.
// Fixed-point rounding depends on this order, which is TFLM's.
uint32_t NextRadix(uint32_t blocks);

// A real transform of 2n samples runs as a complex one of n points. T is int16_t, int32_t or float.
template <typename T>
class FftTable {
 public:
  static constexpr uint32_t Bytes(uint32_t length) {
    return (length / 2 + length / 4) * uint32_t{sizeof(Complex<T>)} + length;
  }
  // `memory` is aligned to 4 bytes.
  static void Fill(void* memory, uint32_t length, FftDirection direction);

  FftTable(const void* memory, uint32_t length)
      : twiddles_(static_cast<const Complex<T>*>(memory)), points_(length / 2) {}

  [[nodiscard]] uint32_t points() const { return points_; }
  // The n roots of unity.
  [[nodiscard]] const Complex<T>* twiddles() const { return twiddles_; }
  // For bins 1 to n / 2, the factor that separates the even samples' part from the odd ones'.
  [[nodiscard]] const Complex<T>* splitters() const { return twiddles_ + points_; }
  // Where each point goes before the first pass.
  [[nodiscard]] const uint16_t* places() const {
    return reinterpret_cast<const uint16_t*>(splitters() + points_ / 2);
  }

 private:
  const Complex<T>* twiddles_;
  uint32_t points_;
};

}  // namespace midge::portable
