// Real FFTs that round as TFLM's do. T is int16_t, int32_t or float.
//
// A spectrum has length / 2 + 1 bins. In fixed point each direction divides its result by the
// length; in float only the inverse does.
#pragma once

#include "kernels/call.h"
#include "kernels/portable/fft_table.h"

namespace midge::portable {

// Pads `count` samples with zeros to the length of the table, which is a forward one.
template <typename T>
void RealFft(const FftTable<T>& table, const T* samples, uint32_t count, Complex<T>* spectrum);

// The table is an inverse one, and the samples must not overlap the spectrum.
template <typename T>
void InverseRealFft(const FftTable<T>& table, const Complex<T>* spectrum, T* samples);

struct FftParams {
  uint32_t length;
  uint32_t samples;  // In a row, before padding.
  uint32_t input_row_bytes;
  uint32_t output_row_bytes;
};

// Their units are rows. Their memory is the table.
Outcome RfftInt16(Call& call);
Outcome RfftInt32(Call& call);
Outcome RfftFloat32(Call& call);
Outcome IrfftInt16(Call& call);
Outcome IrfftInt32(Call& call);
Outcome IrfftFloat32(Call& call);

}  // namespace midge::portable
