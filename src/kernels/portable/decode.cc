#include "kernels/portable/decode.h"

#include "kernels/fixed_point.h"

namespace midge::portable {
namespace {

MIDGE_INLINE uint8_t* Append(uint8_t* output, const uint8_t* element, uint32_t bytes) {
  do {
    *output++ = *element++;
  } while (--bytes != 0);
  return output;
}

// Reads a few bits at a time, and no byte before it needs it.
struct BitStream {
  MIDGE_INLINE uint32_t Take(uint32_t count) {
    if (held < count) {
      bits = bits << 8 | *next++;
      held += 8;
    }
    held -= count;
    return bits >> held & ((1U << count) - 1);
  }

  const uint8_t* next;
  uint32_t bits = 0;
  uint32_t held = 0;
};

// Uses up the lowest four indices of `word`.
MIDGE_INLINE void LookUpLastFour(uint8_t* output, uint32_t& word, const uint8_t* table,
                                 uint32_t bits) {
  const uint32_t mask = (1U << bits) - 1;
  output[3] = table[word & mask];
  output[2] = table[(word >>= bits) & mask];
  output[1] = table[(word >>= bits) & mask];
  output[0] = table[(word >>= bits) & mask];
  word >>= bits;
}

// The usual int8 weights: eight indices of up to 4 bits start on a byte and fit in a word.
MIDGE_NOINLINE void LookUpEights(uint8_t* output, const uint8_t* encoded, const uint8_t* table,
                                 uint32_t bits, uint32_t eights) {
  do {
    uint32_t word = 0;
    const uint8_t* const end = encoded + bits;
    do {
      word = word << 8 | *encoded++;
    } while (encoded != end);
    LookUpLastFour(output + 4, word, table, bits);
    LookUpLastFour(output, word, table, bits);
    output += 8;
  } while (--eights != 0);
}

}  // namespace

uint32_t BitsAt(const uint8_t* bytes, uint32_t size, uint32_t position, uint32_t count) {
  const uint32_t first = position / 8;
  uint32_t word = 0;
  if (first + 4 <= size) {
    const uint8_t* at = bytes + first;
    word = uint32_t{at[0]} << 24 | uint32_t{at[1]} << 16 | uint32_t{at[2]} << 8 | at[3];
  } else {
    for (uint32_t i = first; i < first + 4; ++i) word = word << 8 | (i < size ? bytes[i] : 0);
  }
  return word << (position % 8) >> (32 - count);
}

Outcome DecodeIndices(Call& call) {
  const auto& params = call.params<DecodeParams>();
  const uint32_t size = params.element_bytes, bits = params.index_bits;
  BitStream stream = {call.operand<const uint8_t>(0)};
  const auto* const first_table = call.operand<const uint8_t>(1);
  const uint8_t* const last_table = first_table + (params.channels - 1) * params.entries * size;
  const uint8_t* table = first_table;
  auto* output = call.operand<uint8_t>(2);
  for (const uint8_t* const end = output + params.count * size; output != end;) {
    uint32_t left = params.run;
    do {
      if (stream.held == 0 && left >= 8 && size == 1 && bits <= 4) {
        LookUpEights(output, stream.next, table, bits, left / 8);
        output += left & ~7U;
        stream.next += left / 8 * bits;
        left %= 8;
      } else {
        output = Append(output, table + stream.Take(bits) * size, size);
        --left;
      }
    } while (left != 0);
    table = table == last_table ? first_table : table + params.entries * size;
  }
  return Outcome::kDone;
}

Outcome DecodePruned(Call& call) {
  static constexpr uint8_t kZero[8] = {};
  const auto& params = call.params<DecodeParams>();
  const uint32_t size = params.element_bytes;
  BitStream stream = {call.operand<const uint8_t>(0)};
  const auto* value = call.operand<const uint8_t>(1);
  auto* output = call.operand<uint8_t>(2);
  const auto* zero_points = call.operand<const uint8_t>(3);
  uint32_t channel = 0;
  for (const uint8_t* const end = output + params.count * size; output != end;) {
    const uint8_t* zero = zero_points != nullptr ? zero_points + channel * sizeof kZero : kZero;
    uint32_t left = params.run;
    do {
      const bool kept = stream.Take(1) != 0;
      output = Append(output, kept ? value : zero, size);
      if (kept) value += size;
    } while (--left != 0);
    if (++channel == params.channels) channel = 0;
  }
  return Outcome::kDone;
}

bool WalkHuffman(const DecodeParams& params, const uint8_t* encoded, const uint8_t* table,
                 uint8_t* output) {
  const uint32_t value_bits = params.entry_bytes * 8U - 5;
  uint32_t position = 0;
  for (uint32_t left = params.count; left != 0; --left) {
    const uint32_t start = position;
    uint32_t place = 0, bits = params.index_bits, value = 0;
    for (bool found = false; !found;) {
      place += value + BitsAt(encoded, params.encoded_bytes, position, bits);
      if (place >= params.entries) return false;
      const uint8_t* at = table + place * params.entry_bytes;
      uint32_t entry = at[0] | uint32_t{at[1]} << 8;
      if (params.entry_bytes == 4) entry |= (at[2] | uint32_t{at[3]} << 8) << 16;
      const uint32_t length = entry >> value_bits & 15;
      value = entry & ((1U << value_bits) - 1);
      found = entry >> value_bits > 15;
      position += found ? Min(bits, length) : bits;
      if (position > params.encoded_bytes * 8) return false;
      bits = length + 1;
    }
    if (output != nullptr) {
      *output++ = static_cast<uint8_t>(value);
      if (params.element_bytes == 2) *output++ = static_cast<uint8_t>(value >> 8);
    } else if (position == start) {
      break;  // A code of no bits repeats to the end.
    }
  }
  return true;
}

Outcome DecodeHuffman(Call& call) {
  return WalkHuffman(call.params<DecodeParams>(), call.operand<const uint8_t>(0),
                     call.operand<const uint8_t>(1), call.operand<uint8_t>(2))
             ? Outcome::kDone
             : Outcome::kBadEncoding;
}

}  // namespace midge::portable
