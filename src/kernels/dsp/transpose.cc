#include "kernels/dsp/transpose.h"

#include "kernels/dsp/simd.h"
#include "kernels/portable/address.h"
#include "kernels/portable/strided_copy.h"

namespace midge::dsp {
namespace {

using portable::Step;

struct Strip {
  uintptr_t from_stride;  // Between a block's rows.
  uintptr_t to_stride;
  uintptr_t from_next;  // From a block's third row to the next block.
  uintptr_t to_next;
};

MIDGE_INLINE void* At(uintptr_t address) { return reinterpret_cast<void*>(address); }

// Stores (a0 b0 c0 d0) and, a stride further, (a1 b1 c1 d1), given (a0 a1 c0 c1) and (b0 b1 d0 d1).
MIDGE_INLINE void StoreInterleaved(uintptr_t to, uintptr_t stride, int32_t ac, int32_t bd) {
  const uint32_t change = ((Bits(ac) >> 8) ^ Bits(bd)) & 0x00FF00FFU;
  StoreWord(At(to), Signed(Bits(ac) ^ (change << 8)));
  StoreWord(At(to + stride), Signed(Bits(bd) ^ change));
}

MIDGE_NOINLINE void TransposeStrip(uintptr_t to, uintptr_t from, uint32_t blocks,
                                   const Strip& strip) {
  const uintptr_t from_stride = strip.from_stride, to_stride = strip.to_stride;
  const uintptr_t from_next = strip.from_next, to_next = strip.to_next;
  do {
    const int32_t a = LoadWord(At(from)), b = LoadWord(At(from + from_stride));
    Step(from, 2 * from_stride);
    const int32_t c = LoadWord(At(from)), d = LoadWord(At(from + from_stride));
    Step(from, from_next);
    StoreInterleaved(to, to_stride, PackBottoms(a, c), PackBottoms(b, d));
    Step(to, 2 * to_stride);
    StoreInterleaved(to, to_stride, PackTops(a, c), PackTops(b, d));
    Step(to, to_next);
  } while (--blocks != 0);
}

}  // namespace

Outcome TransposeBytes(Call& call) {
  const auto& copy = call.params<portable::StridedCopy>();
  const portable::CopyAxis &along = copy.axes[1], &across = copy.axes[2];
  // On each side, one of the two strides is 1.
  const uintptr_t from_stride = along.from_stride * across.from_stride;
  const uintptr_t to_stride = along.to_stride * across.to_stride;
  const Strip strip = {from_stride, to_stride, 4 * along.from_stride - 2 * from_stride,
                       4 * along.to_stride - 2 * to_stride};
  const auto source = reinterpret_cast<uintptr_t>(call.operand<const void>(0));
  const auto destination = reinterpret_cast<uintptr_t>(call.operand<void>(1));
  portable::CopyCursor cursor(copy, 3);
  do {
    // A block that would cross an edge moves back, and copies some bytes again.
    for (uint32_t next = 0; next < across.count; next += 4) {
      const uint32_t first = next + 4 <= across.count ? next : across.count - 4;
      const uintptr_t from = source + cursor.from + first * across.from_stride;
      const uintptr_t to = destination + cursor.to + first * across.to_stride;
      TransposeStrip(to, from, along.count / 4, strip);
      if (along.count % 4 != 0) {
        const uint32_t last = along.count - 4;
        TransposeStrip(to + last * along.to_stride, from + last * along.from_stride, 1, strip);
      }
    }
  } while (cursor.Advance());
  return Outcome::kDone;
}

}  // namespace midge::dsp
