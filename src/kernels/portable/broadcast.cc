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

void Repeat(RepeatBuffer& buffer, const uint8_t* pattern, uint32_t pattern_bytes, uint32_t bytes) {
  // Patterns of 1, 2 and 4 bytes go a word at a time, once the first word is built.
  const bool by_words = pattern_bytes <= 4 && pattern_bytes != 3;
  const uint8_t* const end = buffer.bytes + (by_words ? 4 : bytes);
  const uint8_t* from = pattern;
  for (uint8_t* to = buffer.bytes; to != end; ++to) {
    *to = *from++;
    if (from == pattern + pattern_bytes) from = pattern;
  }
  if (!by_words) return;
  const uint32_t word = buffer.words[0];
  uint32_t* to = buffer.words;
  for (uint32_t done = 0; done < bytes; done += 16, to += 4) to[0] = to[1] = to[2] = to[3] = word;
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
  RepeatBuffer buffer;
  auto* output = call.operand<uint8_t>(2);
  const uint32_t rows = RowCount(walk);
  for (uint32_t index = 0; index < rows; ++index) {
    const uint8_t* inputs[2];
    uint32_t steps[2];
    uint32_t piece = walk.length;
    for (uint32_t input = 0; input < 2; ++input) {
      const uint32_t shift = walk.ElementShift(input);
      inputs[input] = call.operand<const uint8_t>(input) + (RowStart(walk, input, index) << shift);
      steps[input] = 1U << shift;
      if (!walk.Repeats(input)) continue;
      const uint32_t room = Walk::kRepeatBytes >> shift;
      if (piece > room) piece = room - room % walk.period;
      Repeat(buffer, inputs[input], uint32_t{walk.period} << shift, piece << shift);
      inputs[input] = buffer.bytes;
      steps[input] = 0;
    }
    for (uint32_t done = 0; done < walk.length; done += piece) {
      const Row row = {inputs[0] + done * steps[0], inputs[1] + done * steps[1], output,
                       Min(piece, walk.length - done)};
      const Outcome outcome = function(call, row);
      if (outcome != Outcome::kDone) return outcome;
      output += row.count << walk.ElementShift(2);
    }
  }
  return Outcome::kDone;
}

}  // namespace midge::portable
