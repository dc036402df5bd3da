#include "kernels/portable/strided_copy.h"

#include "kernels/portable/address.h"
#include "kernels/portable/copy.h"

namespace midge::portable {
namespace {

// Wider units than a byte need a way to say that they alias any type.
#if defined(__GNUC__) && (defined(__ARM_FEATURE_UNALIGNED) || defined(__x86_64__))
#define MIDGE_UNIT __attribute__((packed, may_alias))
constexpr uintptr_t kAlignmentMask = 0;
#elif defined(__GNUC__)
#define MIDGE_UNIT __attribute__((may_alias))
constexpr uintptr_t kAlignmentMask = 3;
#else
#define MIDGE_UNIT
constexpr uintptr_t kAlignmentMask = 3;
#endif

template <typename T>
struct MIDGE_UNIT Unit {
  T value;
};

template <typename T>
MIDGE_INLINE T Read(uintptr_t address) {
  return reinterpret_cast<const Unit<T>*>(address)->value;
}

template <typename T>
MIDGE_INLINE void Write(uintptr_t address, T value) {
  reinterpret_cast<Unit<T>*>(address)->value = value;
}

MIDGE_INLINE uintptr_t Signed(uint32_t stride) {
  return static_cast<uintptr_t>(static_cast<intptr_t>(static_cast<int32_t>(stride)));
}

// Rows of one T. Loads that follow each other take a cycle less.
template <typename T>
MIDGE_NOINLINE void CopyElements(uintptr_t to, uintptr_t from, const CopyAxis& rows) {
  const uintptr_t from_step = Signed(rows.from_stride), to_step = Signed(rows.to_stride);
  uint32_t count = rows.count;
  if (count >= 4) {
    uintptr_t from_third = from + 2 * from_step, to_third = to + 2 * to_step;
    do {
      const T a = Read<T>(from), b = Read<T>(from + from_step);
      const T c = Read<T>(from_third), d = Read<T>(from_third + from_step);
      Write(to, a);
      Write(to + to_step, b);
      Write(to_third, c);
      Write(to_third + to_step, d);
      Step(from, 4 * from_step);
      Step(from_third, 4 * from_step);
      Step(to, 4 * to_step);
      Step(to_third, 4 * to_step);
      count -= 4;
    } while (count >= 4);
  }
  for (; count != 0; --count, from += from_step, to += to_step) Write(to, Read<T>(from));
}

// Rows of one to two Ts: the first T and the last, which may overlap.
template <typename T>
MIDGE_NOINLINE void CopyEnds(uintptr_t to, uintptr_t from, uint32_t bytes, const CopyAxis& rows) {
  const uintptr_t from_step = Signed(rows.from_stride), to_step = Signed(rows.to_stride);
  const uintptr_t last = bytes - sizeof(T);
  uint32_t count = rows.count;
  do {
    const T head = Read<T>(from), tail = Read<T>(from + last);
    Write(to, head);
    Write(to + last, tail);
    from += from_step;
    to += to_step;
  } while (--count != 0);
}

// Rows of more than two words. The last two are read first, because the others may overwrite them.
MIDGE_NOINLINE void CopyWordPairs(uintptr_t to, uintptr_t from, uint32_t bytes,
                                  const CopyAxis& rows) {
  const uintptr_t from_step = Signed(rows.from_stride), to_step = Signed(rows.to_stride);
  const uintptr_t last = bytes - 8;
  uint32_t count = rows.count;
  do {
    uintptr_t tail = from;
    Step(tail, last);
    const auto tail_low = Read<uint32_t>(tail), tail_high = Read<uint32_t>(tail + 4);
    uintptr_t in = from, out = to;
    do {
      const auto low = Read<uint32_t>(in), high = Read<uint32_t>(in + 4);
      Write(out, low);
      Write(out + 4, high);
      Step(in, 8);
      Step(out, 8);
    } while (in < tail);
    Write(to + last, tail_low);
    Write(to + last + 4, tail_high);
    from += from_step;
    to += to_step;
  } while (--count != 0);
}

// Rows of a multiple of four words, as most layers' channels are.
MIDGE_NOINLINE void CopyWordFours(uintptr_t to, uintptr_t from, uint32_t bytes,
                                  const CopyAxis& rows) {
  const uintptr_t from_gap = Signed(rows.from_stride) - bytes;
  const uintptr_t to_gap = Signed(rows.to_stride) - bytes;
  uint32_t count = rows.count;
  do {
    const uintptr_t end = from + bytes;
    do {
      const auto a = Read<uint32_t>(from), b = Read<uint32_t>(from + 4);
      const auto c = Read<uint32_t>(from + 8), d = Read<uint32_t>(from + 12);
      Write(to, a);
      Write(to + 4, b);
      Write(to + 8, c);
      Write(to + 12, d);
      Step(from, 16);
      Step(to, 16);
    } while (from != end);
    from += from_gap;
    to += to_gap;
  } while (--count != 0);
}

// From here on, CopyBytes gains more than its call costs.
constexpr uint32_t kLongRunBytes = 160;

}  // namespace

void StridedCopy::Add(uint32_t count, uint32_t from_stride, uint32_t to_stride) {
  CopyAxis& last = axes[rank - 1];
  if (count == 0 || run_bytes() == 0) {
    rank = 1;
    axes[0].count = 0;
  } else if (from_stride == last.count * last.from_stride &&
             to_stride == last.count * last.to_stride) {
    last.count *= count;
  } else if (count != 1) {
    axes[rank++] = {count, from_stride, to_stride};
  }
}

void StridedCopy::AddDense(uint32_t count, uint32_t from_stride) {
  const CopyAxis& last = axes[rank - 1];
  Add(count, from_stride, last.count * last.to_stride);
}

void StridedCopy::Invert() {
  const uint32_t offset = from_offset;
  from_offset = to_offset;
  to_offset = offset;
  for (uint32_t axis = 1; axis < rank; ++axis) {
    const uint32_t stride = axes[axis].from_stride;
    axes[axis].from_stride = axes[axis].to_stride;
    axes[axis].to_stride = stride;
  }
}

void StridedCopy::PreferManyRows() {
  // Enough to hide a loop's start. Beyond it, the natural order suits a cache better.
  constexpr uint32_t kEnoughRows = 32;
  for (uint32_t axis = 2; axis < rank; ++axis) {
    const CopyAxis rows = axes[1];
    if (rows.count < kEnoughRows && rows.count < axes[axis].count) {
      axes[1] = axes[axis];
      axes[axis] = rows;
    }
  }
}

CopyCursor::CopyCursor(const StridedCopy& copy, uint32_t first_axis)
    : from(copy.from_offset), to(copy.to_offset), copy_(copy), first_axis_(first_axis) {
  for (uint32_t axis = first_axis; axis < copy.rank; ++axis) left_[axis] = copy.axes[axis].count;
}

bool CopyCursor::Advance() {
  for (uint32_t index = first_axis_; index < copy_.rank; ++index) {
    const CopyAxis& axis = copy_.axes[index];
    from += axis.from_stride;
    to += axis.to_stride;
    if (--left_[index] != 0) return true;
    left_[index] = axis.count;
    from -= axis.count * axis.from_stride;
    to -= axis.count * axis.to_stride;
  }
  return false;
}

void CopyRows(uint8_t* to, const uint8_t* from, uint32_t run_bytes, const CopyAxis& rows) {
  if (run_bytes == 0 || rows.count == 0 || (to == from && rows.count == 1)) return;
  auto out = reinterpret_cast<uintptr_t>(to), in = reinterpret_cast<uintptr_t>(from);
  if (run_bytes == 1) return CopyElements<uint8_t>(out, in, rows);
  const uintptr_t misalignment =
      (out | in | run_bytes | rows.from_stride | rows.to_stride) & kAlignmentMask;
  if (run_bytes == 2 && misalignment % 2 == 0) return CopyElements<uint16_t>(out, in, rows);
  if (misalignment == 0 && run_bytes % 16 == 0) return CopyWordFours(out, in, run_bytes, rows);
  if (misalignment == 0 && run_bytes < kLongRunBytes) {
    if (run_bytes > 8) return CopyWordPairs(out, in, run_bytes, rows);
    if (run_bytes > 4) return CopyEnds<uint32_t>(out, in, run_bytes, rows);
    if (run_bytes == 4) return CopyElements<uint32_t>(out, in, rows);
    return CopyEnds<uint16_t>(out, in, run_bytes, rows);
  }
  for (uint32_t row = 0; row < rows.count; ++row) {
    CopyBytes(reinterpret_cast<void*>(out), reinterpret_cast<void*>(in), run_bytes);
    in += Signed(rows.from_stride);
    out += Signed(rows.to_stride);
  }
}

void RunCopy(uint8_t* to, const uint8_t* from, const StridedCopy& copy) {
  static constexpr CopyAxis kOneRow = {1, 0, 0};
  if (copy.run_bytes() == 0) return;
  const CopyAxis& rows = copy.rank > 1 ? copy.axes[1] : kOneRow;
  CopyCursor cursor(copy, 2);
  do {
    CopyRows(to + cursor.to, from + cursor.from, copy.run_bytes(), rows);
  } while (cursor.Advance());
}

Outcome CopyStrided(Call& call) {
  RunCopy(call.operand<uint8_t>(1), call.operand<const uint8_t>(0), call.params<StridedCopy>());
  return Outcome::kDone;
}

}  // namespace midge::portable
