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

MIDGE_INLINE uint32_t BigEndianWord(const uint8_t* at) {
  return uint32_t{at[0]} << 24 | uint32_t{at[1]} << 16 | uint32_t{at[2]} << 8 | at[3];
}

// Looks up the lowest four indices of `word`.
MIDGE_INLINE void LookUpFour(uint8_t* output, uint32_t word, const uint8_t* table, uint32_t bits) {
  const uint32_t mask = (1U << bits) - 1;
  const uint32_t third = word >> bits, second = third >> bits, first = second >> bits;
  const uint8_t a = table[first & mask], b = table[second & mask];
  const uint8_t c = table[third & mask], d = table[word & mask];
  output[0] = a;
  output[1] = b;
  output[2] = c;
  output[3] = d;
}

// For int8 weights: eight indices take a whole number of bytes.
MIDGE_NOINLINE void LookUpEights(uint8_t* output, const uint8_t* encoded, const uint8_t* table,
                                 uint32_t bits, uint32_t eights) {
  const uint8_t* const end = output + 8 * eights;
  do {
    uint32_t first = 0, last = 0;
    if (bits >= 4) {
      first = BigEndianWord(encoded) >> (32 - 4 * bits);
      encoded += bits;
      last = BigEndianWord(encoded - 4);
    } else {
      last = *encoded++;
      if (bits > 1) last = last << 8 | *encoded++;
      if (bits > 2) last = last << 8 | *encoded++;
      first = last >> 4 * bits;
    }
    LookUpFour(output, first, table, bits);
    LookUpFour(output + 4, last, table, bits);
    output += 8;
  } while (output != end);
}

// Likewise for pruned int8 weights. Returns the next unused value.
MIDGE_NOINLINE const uint8_t* RestoreEights(uint8_t* output, const uint8_t* masks,
                                            const uint8_t* value, uint8_t zero, uint32_t eights) {
  do {
    uint32_t mask = *masks++;
    for (const uint8_t* const end = output + 8; output != end; output += 4, mask <<= 4) {
      output[0] = (mask & 0x80) != 0 ? *value++ : zero;
      output[1] = (mask & 0x40) != 0 ? *value++ : zero;
      output[2] = (mask & 0x20) != 0 ? *value++ : zero;
      output[3] = (mask & 0x10) != 0 ? *value++ : zero;
    }
  } while (--eights != 0);
  return value;
}

}  // namespace

uint32_t BitsAt(const uint8_t* bytes, uint32_t size, uint32_t position, uint32_t count) {
  const uint32_t first = position / 8;
  uint32_t word = 0;
  for (uint32_t i = first; i < first + 2; ++i) word = word << 8 | (i < size ? bytes[i] : 0);
  return word << (16 + position % 8) >> (32 - count);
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
      if (stream.held == 0 && left >= 8 && size == 1) {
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
      if (stream.held == 0 && left >= 8 && size == 1) {
        value = RestoreEights(output, stream.next, value, *zero, left / 8);
        output += left & ~7U;
        stream.next += left / 8;
        left %= 8;
      } else {
        const bool kept = stream.Take(1) != 0;
        output = Append(output, kept ? value : zero, size);
        if (kept) value += size;
        --left;
      }
    } while (left != 0);
    if (++channel == params.channels) channel = 0;
  }
  return Outcome::kDone;
}

bool WalkHuffman(const DecodeParams& params, const uint8_t* encoded, const uint8_t* table,
                 uint8_t* output) {
  constexpr uint32_t kLongestLookUp = 16;
  const bool wide = params.entry_bytes == 4;
  // The next bits stand at the top of the window. Look-ups may peek past the end, and see zeros.
  uint32_t window = 0, held = 0, loaded = 0;
  for (uint32_t left = params.count; left != 0; --left) {
    const uint32_t start = loaded * 8 - held;
    uint32_t place = 0, bits = params.index_bits, entry = 0, length = 0;
    for (;; bits = length + 1) {
      for (; held < kLongestLookUp; held += 8, ++loaded) {
        if (loaded < params.encoded_bytes) {
          window |= uint32_t{encoded[loaded]} << (24 - held);
        } else if (loaded - params.encoded_bytes > kLongestLookUp / 8) {
          return false;
        }
      }
      place += window >> (32 - bits);
      if (place >= params.entries) return false;
      if (wide) {
        const uint8_t* at = table + place * 4;
        entry = at[0] | uint32_t{at[1]} << 8 | uint32_t{at[2]} << 16 | uint32_t{at[3]} << 24;
      } else {
        const uint8_t* at = table + place * 2;
        entry = at[0] | uint32_t{at[1]} << 8;
        entry = entry >> 11 << 27 | (entry & 0x7FF);
      }
      length = entry >> 27 & 15;
      if (entry >> 31 != 0) break;
      window <<= bits;
      held -= bits;
      place += entry & 0x7FFFFFF;
    }
    length = Min(length, bits);
    window <<= length;
    held -= length;
    if (output != nullptr) {
      *output++ = static_cast<uint8_t>(entry);
      if (params.element_bytes == 2) *output++ = static_cast<uint8_t>(entry >> 8);
    } else if (loaded * 8 - held == start) {
      break;  // A code of no bits repeats to the end.
    }
  }
  return loaded * 8 - held <= params.encoded_bytes * 8;
}

Outcome DecodeHuffman(Call& call) {
  return WalkHuffman(call.params<DecodeParams>(), call.operand<const uint8_t>(0),
                     call.operand<const uint8_t>(1), call.operand<uint8_t>(2))
             ? Outcome::kDone
             : Outcome::kBadEncoding;
}

}  // namespace midge::portable
