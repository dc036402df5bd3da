#include "kernels/portable/map.h"

namespace midge::portable {

void FillWithIndices(uint8_t* table) {
  // Tables are aligned, and every supported core is little-endian.
  auto* words = reinterpret_cast<uint32_t*>(table);
  for (uint32_t word = 0; word < kTableBytes / 4; ++word) {
    words[word] = 0x03020100 + word * 0x04040404;
  }
}

Outcome Map(Call& call, MapFunction function) {
  auto* table = call.operand<uint8_t>(2);
  if (table == nullptr) {
    function(call.raw_params, call.operand<const void>(0), call.operand<void>(1), call.begin,
             call.end);
    return Outcome::kDone;
  }
  if (call.begin == 0) {
    FillWithIndices(table);
    function(call.raw_params, table, table, 0, kTableBytes);
  }
  return LookUp(call);
}

Outcome LookUp(Call& call) {
  const uint32_t count = CountInRange(call);
  const auto* input = FirstInRange<const uint8_t>(call, 0);
  auto* output = FirstInRange<uint8_t>(call, 1);
  const auto* table = call.operand<const uint8_t>(2);
  const uint8_t* const end = output + count;
  for (uint32_t single = count % 4; single != 0; --single) *output++ = table[*input++];
  if (output == end) return Outcome::kDone;
  do {
    uint32_t keys[] = {input[0], input[1], input[2], input[3]};
#if defined(__GNUC__)
    // Keeps these loads ahead of those that depend on them, so that all overlap in the pipeline.
    __asm__("" : "+r"(keys[0]), "+r"(keys[1]), "+r"(keys[2]), "+r"(keys[3]));
#endif
    const uint8_t values[] = {table[keys[0]], table[keys[1]], table[keys[2]], table[keys[3]]};
    output[0] = values[0];
    output[1] = values[1];
    output[2] = values[2];
    output[3] = values[3];
    input += 4, output += 4;
  } while (output != end);
  return Outcome::kDone;
}

}  // namespace midge::portable
