// Expands compressed weights. Bits are packed from the top of each byte down.
//
// Operands: the encoded bits, a table, the output. The kernels rely on set-up, which proves that
// these same bytes decode.
#pragma once

#include "kernels/call.h"

namespace midge::portable {

// The `count` bits at `position`, at most 8. Bits past the end are 0.
uint32_t BitsAt(const uint8_t* bytes, uint32_t size, uint32_t position, uint32_t count);

// The output is runs of elements, which take turns among the channels.
struct DecodeParams {
  uint32_t count;
  uint32_t channels;
  uint32_t run;
  uint32_t encoded_bytes;
  uint32_t entries;  // In the table: for DecodeIndices, in each channel's.
  uint8_t element_bytes;
  uint8_t index_bits;    // For DecodeHuffman, those of the first look-up.
  uint16_t entry_bytes;  // For DecodeHuffman: 2 or 4.
};

// Each element is an index into its channel's table.
Outcome DecodeIndices(Call& call);

// Each element is a bit: 1 for the table's next value, and 0 for the channel's zero point. A fourth
// operand, if present, has these as int64.
Outcome DecodePruned(Call& call);

// The table is a tree of look-up tables. An entry's top bit marks a symbol, and the next four hold
// how many of the bits just read were its code. Otherwise they hold one less than the bits to read
// next, and the rest is the distance from the entry to the table that those bits index.
Outcome DecodeHuffman(Call& call);

// Whether every code lies in the bits and leads to a symbol. `output` may be null.
bool WalkHuffman(const DecodeParams& params, const uint8_t* encoded, const uint8_t* table,
                 uint8_t* output);

}  // namespace midge::portable
