#include "kernels/dsp/transpose.h"

#include "kernels/dsp/simd.h"
#include "kernels/portable/strided_copy.h"

namespace midge::dsp {
namespace {

struct Strides {
  uint32_t from;
  uint32_t to;
};

// Stores (a0 b0 c0 d0) and, a stride further, (a1 b1 c1 d1), given (a0 a1 c0 c1) and (b0 b1 d0 d1).
MIDGE_INLINE void StoreInterleaved(uint8_t* to, uint32_t stride, int32_t ac, int32_t bd) {
  const uint32_t change = ((Bits(ac) >> 8) ^ Bits(bd)) & 0x00FF00FFU;
  StoreWord(to, Signed(Bits(ac) ^ (change << 8)));
  StoreWord(to + stride, Signed(Bits(bd) ^ change));
}

// Turns 4 columns of the source into 4 rows, each `bytes` long: a multiple of 4.
MIDGE_NOINLINE void TransposeStrip(uint8_t* to, const uint8_t* from, uint32_t bytes,
                                   const Strides& strides) {
  const uint32_t from_stride = strides.from, to_stride = strides.to;
  const uint8_t* const end = to + bytes;
  for (;;) {
    const uint8_t* lower = from + 2 * from_stride;
    const int32_t a = LoadWord(from), b = LoadWord(from + from_stride);
    const int32_t c = LoadWord(lower), d = LoadWord(lower + from_stride);
    StoreInterleaved(to, to_stride, PackBottoms(a, c), PackBottoms(b, d));
    StoreInterleaved(to + 2 * to_stride, to_stride, PackTops(a, c), PackTops(b, d));
    to += 4;
    if (to == end) return;
    from += 4 * from_stride;
  }
}

}  // namespace

Outcome TransposeBytes(Call& call) {
  const auto& copy = call.params<portable::StridedCopy>();
  const uint32_t rows = copy.axes[1].count, columns = copy.axes[2].count;
  const Strides strides = {copy.axes[1].from_stride, copy.axes[2].to_stride};
  const auto* source = call.operand<const uint8_t>(0);
  auto* destination = call.operand<uint8_t>(1);
  portable::CopyCursor cursor(copy, 3);
  do {
    // A block that would cross an edge moves back, and copies some bytes again.
    for (uint32_t next = 0; next < columns; next += 4) {
      const uint32_t column = next + 4 <= columns ? next : columns - 4;
      const uint8_t* from = source + cursor.from + column;
      uint8_t* to = destination + cursor.to + column * strides.to;
      TransposeStrip(to, from, rows & ~3U, strides);
      if (rows % 4 != 0)
        TransposeStrip(to + rows - 4, from + (rows - 4) * strides.from, 4, strides);
    }
  } while (cursor.Advance());
  return Outcome::kDone;
}

}  // namespace midge::dsp
