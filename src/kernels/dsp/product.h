// The inner loops of the int8 convolution and dense kernels, over a filter as the model stores it.
//
// They take a row of weights a word at a time. So that no load leaves the row, the first word
// holds the odd part: of it only the first HeadBytes(depth) count, and the rest are read again.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "kernels/call.h"
#include "kernels/dsp/fast_scale.h"
#include "kernels/matrix_params.h"

namespace midge::dsp {

// The assembly loads these fields in this order.
struct Product {
  int8_t* output;
  const int32_t* bias;
  uint32_t units;
  uint32_t output_pitch;  // From one vector's outputs to the next one's.
  uint32_t bias_step;     // In bytes; 0 repeats one value.
  uint32_t depth;
  const FastScale* scales;
  uint32_t scale_step;  // In bytes; 0 repeats one scale, which MultiplyThree needs twice.
  int32_t output_zero_point;
  const void* input;
  const int8_t* weights;
  int32_t input_zero_point;
};

#if MIDGE_DSP_ASM
static_assert(offsetof(Product, scales) == 24 && offsetof(Product, input_zero_point) == 44);
#endif

// Points the product at the call's filter, bias and scales from unit `first` on. Its depth and
// scale_step must be set.
void SelectUnits(Product& product, const Call& call, const Int8Levels& levels, uint32_t first);

// `input` is one vector of `depth` bytes, which the output must not overlap.
void MultiplyOne(const Product& product);

// `input` is three vectors, as ExpandColumns leaves them.
void MultiplyThree(const Product& product);
constexpr bool CanMultiplyThree(uint32_t depth, uint32_t units) { return depth >= 4 && units >= 2; }

// Three vectors, each of `rows` rows. The assembly loads these fields in this order.
struct ThreeVectors {
  const int8_t* starts[3];
  int32_t zero_point;
  uint32_t row_bytes;  // At least 3, and all the rows together at least 4.
  uint32_t rows;
  uint32_t gaps[3];  // From the end of a row to the start of the next.
};

// Widens the values to halfwords less the zero point. For each word it writes the three vectors'
// even values, then their odd ones. It may load, and ignore, bytes of the gaps.
void ExpandColumns(int32_t* columns, const ThreeVectors& vectors);
constexpr uint32_t ColumnBytes(uint32_t depth) { return (depth + 3) / 4 * 24; }

constexpr uint32_t HeadBytes(uint32_t depth) { return (depth - 1) % 4 + 1; }

// A vector's first word, with the zero point in the bytes that do not count.
MIDGE_INLINE int32_t LoadHead(const int8_t* vector, uint32_t depth, int32_t zero_point) {
  const int32_t kept = Signed(UINT32_MAX >> (32 - 8 * HeadBytes(depth)));
  return (LoadWord(vector) & kept) | (AllBytes(zero_point) & ~kept);
}

template <typename T>
MIDGE_INLINE const T* AddBytes(const T* pointer, uint32_t bytes) {
  return reinterpret_cast<const T*>(reinterpret_cast<const char*>(pointer) + bytes);
}

}  // namespace midge::dsp
