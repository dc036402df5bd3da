#include "kernels/portable/broadcast.h"

#include "kernels/fixed_point.h"

namespace midge::portable {
namespace {

// Filled as bytes or words, and read as any element type by a function called through a pointer.
union RepeatBuffer {
  uint64_t alignment;
  uint32_t words[Walk::kRepeatBytes / 4];
  uint8_t bytes[Walk::kRepeatBytes];
};

template <typename Unit>
MIDGE_INLINE void Cycle(const Unit* pattern, uint32_t units, Unit* to, const Unit* end) {
  const Unit* from = pattern;
  do {
    *to++ = *from++;
    if (from == pattern + units) from = pattern;
  } while (to != end);
}

// A pattern starts at a multiple of its size in an aligned buffer.
MIDGE_NOINLINE void Repeat(RepeatBuffer& buffer, const uint8_t* pattern, uint32_t pattern_bytes,
                           uint32_t bytes) {
  uint32_t word = 0;
  if (pattern_bytes == 1) {
    word = *pattern * 0x01010101U;
  } else if (pattern_bytes == 2) {
    word = *reinterpret_cast<const uint16_t*>(pattern) * 0x00010001U;
  } else if (pattern_bytes % 4 != 0) {
    return Cycle<uint8_t>(pattern, pattern_bytes, buffer.bytes, buffer.bytes + bytes);
  } else if (const auto* words = reinterpret_cast<const uint32_t*>(pattern); pattern_bytes == 4) {
    word = *words;
  } else {
    return Cycle(words, pattern_bytes / 4, buffer.words, buffer.words + bytes / 4);
  }
  uint32_t* to = buffer.words;
  do {
    to[0] = to[1] = to[2] = to[3] = word;
    to += 4;
  } while (to < buffer.words + (bytes + 3) / 4);
}

// An input's place in the walk. All are in bytes.
struct Cursor {
  const uint8_t* row;
  uint32_t row_step;  // Along the first axis outside a row.
};

// Returns how many rows of the range follow along the first axis. Apart from its caller, whose
// frame lies above every row function.
MIDGE_NOINLINE uint32_t PlaceCursors(const Call& call, const Walk& walk, uint32_t unit,
                                     Cursor* cursors) {
  const uint32_t axis = walk.axis_count != 0 ? walk.axes()[0] : 1;
  for (uint32_t input = 0; input < 2; ++input) {
    const uint32_t shift = walk.ElementShift(input);
    const bool repeats = walk.Repeats(input);
    const uint32_t start = walk.axis_count != 0 ? RowStart(walk, input, unit)
                           : repeats            ? 0
                                                : unit * walk.block();
    cursors[input] = {
        call.operand<const uint8_t>(input) + (start << shift),
        Walk::Moves(axis, input) ? (repeats ? walk.period : walk.length) << shift : 0};
  }
  return Min(Walk::SizeOf(axis) - unit % Walk::SizeOf(axis), call.end - unit);
}

}  // namespace

uint32_t RowCount(const Walk& walk) {
  uint32_t rows = 1;
  for (uint32_t axis = 0; axis < walk.axis_count; ++axis) rows *= Walk::SizeOf(walk.axes()[axis]);
  return rows;
}

uint32_t RowStart(const Walk& walk, uint32_t input, uint32_t row) {
  uint32_t stride = walk.Repeats(input) ? walk.period : walk.length;
  uint32_t start = 0;
  for (const uint32_t* axis = walk.axes(); row != 0; ++axis) {
    const uint32_t size = Walk::SizeOf(*axis);
    const uint32_t outer = row < size ? 0 : row / size;
    if (Walk::Moves(*axis, input)) {
      start += (row - outer * size) * stride;
      stride *= size;
    }
    row = outer;
  }
  return start;
}

Outcome Broadcast(Call& call, RowFunction function, uint32_t operation_bytes) {
  const auto& walk = *reinterpret_cast<const Walk*>(&call.params<uint8_t>() + operation_bytes);
  // A row that needs the buffer goes in pieces that fit it.
  RepeatBuffer buffer;
  const uint32_t repeating = walk.repeating;
  const uint32_t repeat_shift = walk.ElementShift(repeating >> 1);
  const uint32_t room = Walk::kRepeatBytes >> repeat_shift;
  const uint32_t piece =
      repeating != 0 && walk.length > room ? room - room % walk.period : walk.length;
  const uint32_t output_shift = walk.ElementShift(2);
  const bool one_row = walk.axis_count == 0;
  const uint32_t skipped = call.begin * (one_row ? walk.block() : walk.length);
  const uint32_t length =
      one_row ? Min(call.end * walk.block(), walk.length) - skipped : walk.length;
  Row row = {nullptr, nullptr, call.operand<uint8_t>(2) + (skipped << output_shift), 0};
  for (uint32_t next_row = call.begin; next_row < call.end;) {
    Cursor cursors[2];
    uint32_t rows_left = PlaceCursors(call, walk, next_row, cursors);
    next_row = walk.axis_count != 0 ? next_row + rows_left : call.end;
    for (; rows_left != 0; --rows_left) {
      row.first = cursors[0].row;
      row.second = cursors[1].row;
      cursors[0].row += cursors[0].row_step;
      cursors[1].row += cursors[1].row_step;
      if (repeating != 0) {
        const void*& source = repeating == 1 ? row.first : row.second;
        Repeat(buffer, static_cast<const uint8_t*>(source), uint32_t{walk.period} << repeat_shift,
               piece << repeat_shift);
        source = &buffer;
      }
      for (uint32_t left = length;; left -= piece) {
        row.count = Min(piece, left);
        const Outcome outcome = function(call, row);
        if (outcome != Outcome::kDone) return outcome;
        row.output = static_cast<uint8_t*>(row.output) + (row.count << output_shift);
        if (left <= piece) break;
        const void*& moving = repeating == 1 ? row.second : row.first;
        moving = static_cast<const uint8_t*>(moving) + (piece << walk.ElementShift(repeating & 1));
      }
    }
  }
  return Outcome::kDone;
}

}  // namespace midge::portable
