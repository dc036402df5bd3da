// Prints a watch in format 1, which host/stack/measured.cc reads. Each line is the tag, a letter,
// three words in hexadecimal, and a semicolon that shows the line to be whole:
//
//   B  the stack's bytes, the bytes used, 0
//   N  a step: its index, its depth, its subgraph and node
//   S  a sample, oldest first: its number, its depth, its subgraph and node
//   E  the sum of all words since B, 0, 0
#include "diagnose/stack_paint.h"

namespace midge {
namespace {

struct Line {
  char kind;
  uint32_t words[3];
};

constexpr char kTag[] = "midge-stack-1 ";
constexpr size_t kLineBytes = sizeof kTag + sizeof "K 01234567 01234567 01234567;\n";

Line LineOf(char kind, size_t index, const midge_stack_depth& depth) {
  const uint32_t place = uint32_t{static_cast<uint16_t>(depth.subgraph)} << 16 | depth.node;
  return {kind, {static_cast<uint32_t>(index), depth.bytes, place}};
}

const char* Format(const Line& line, char* text, uint32_t& sum) {
  char* at = text;
  for (const char* tag = kTag; *tag != '\0'; ++tag) *at++ = *tag;
  *at++ = line.kind;
  for (const uint32_t word : line.words) {
    sum += word;
    *at++ = ' ';
    for (int shift = 28; shift >= 0; shift -= 4) {
      if (word >> shift != 0 || shift == 0) *at++ = "0123456789abcdef"[word >> shift & 15];
    }
  }
  *at++ = ';';
  *at++ = '\n';
  *at = '\0';
  return text;
}

}  // namespace
}  // namespace midge

void midge_stack_print(midge_stack_watch* watch, void (*print)(void* context, const char* line),
                       void* context) {
  using midge::Format;
  using midge::LineOf;
  watch->frozen_ = true;
  char text[midge::kLineBytes];
  uint32_t sum = 0;
  const auto used = static_cast<uint32_t>(midge_stack_used(&watch->stack));
  print(context, Format({'B', {static_cast<uint32_t>(watch->stack.bytes), used, 0}}, text, sum));
  for (size_t i = 0; i < watch->step_capacity; ++i) {
    if (watch->steps[i].bytes == 0) continue;
    print(context, Format(LineOf('N', i, watch->steps[i]), text, sum));
  }
  const size_t count = watch->ring_is_full_ ? watch->sample_capacity : watch->next_sample_;
  size_t at = watch->ring_is_full_ ? watch->next_sample_ : 0;
  for (size_t i = 0; i < count; ++i) {
    print(context, Format(LineOf('S', i, watch->samples[at]), text, sum));
    if (++at == watch->sample_capacity) at = 0;
  }
  print(context, Format({'E', {sum, 0, 0}}, text, sum));
  watch->frozen_ = false;
}
