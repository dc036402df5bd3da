#include "kernels/portable/copy.h"

namespace midge::portable {
namespace {

#if defined(__GNUC__)
using Word = uint32_t __attribute__((may_alias));
#else
using Word = uint32_t;
#endif

#if defined(__GNUC__) && (defined(__ARM_FEATURE_UNALIGNED) || defined(__x86_64__))
// clang ignores the alignment if this is an alias declaration.
typedef uint32_t SourceWord __attribute__((may_alias, aligned(1)));
constexpr uintptr_t kSourceAlignment = 1;
#else
using SourceWord = Word;
constexpr uintptr_t kSourceAlignment = 4;
#endif

MIDGE_INLINE uintptr_t Address(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

// Hides a pointer from the optimiser, which would turn these loops back into library calls.
// newlib-nano's move one byte at a time.
template <typename T>
MIDGE_INLINE void Opaque([[maybe_unused]] T*& pointer) {
#if defined(__GNUC__)
  __asm__("" : "+r"(pointer));
#endif
}

}  // namespace

void CopyBytes(void* to, const void* from, uint32_t bytes) {
  auto* out = static_cast<uint8_t*>(to);
  const auto* in = static_cast<const uint8_t*>(from);
  if (bytes >= 4 && (Address(out) - Address(in)) % kSourceAlignment == 0) {
    for (; Address(out) % 4 != 0; --bytes) *out++ = *in++;
    for (; bytes >= 16; bytes -= 16, in += 16, out += 16) {
      const SourceWord* source = reinterpret_cast<const SourceWord*>(in);
      auto* destination = reinterpret_cast<Word*>(out);
      const uint32_t a = source[0], b = source[1], c = source[2], d = source[3];
      destination[0] = a;
      destination[1] = b;
      destination[2] = c;
      destination[3] = d;
      Opaque(out);
    }
    for (; bytes >= 4; bytes -= 4, in += 4, out += 4) {
      *reinterpret_cast<Word*>(out) = *reinterpret_cast<const SourceWord*>(in);
      Opaque(out);
    }
  }
  for (; bytes != 0; --bytes) {
    *out++ = *in++;
    Opaque(out);
  }
}

void FillBytes(void* to, uint32_t pattern, uint32_t bytes) {
  auto* out = static_cast<uint8_t*>(to);
  while (bytes != 0) {
    if (Address(out) % 4 != 0 || bytes < 4) {
      *out = static_cast<uint8_t>(pattern >> (Address(out) % 4 * 8));
      ++out;
      --bytes;
      continue;
    }
    for (; bytes >= 16; bytes -= 16, out += 16) {
      auto* words = reinterpret_cast<Word*>(out);
      words[0] = words[1] = words[2] = words[3] = pattern;
      Opaque(out);
    }
    for (; bytes >= 4; bytes -= 4, out += 4) {
      *reinterpret_cast<Word*>(out) = pattern;
      Opaque(out);
    }
  }
}

Outcome Copy(Call& call) {
  const auto* from = call.operand<const uint8_t>(0);
  auto* to = call.operand<uint8_t>(1);
  if (to != from) CopyBytes(to, from, call.params<CopyParams>().bytes);
  return Outcome::kDone;
}

Outcome Fill(Call& call) {
  const auto& params = call.params<FillParams>();
  FillBytes(call.operand<uint8_t>(0), params.pattern, params.bytes);
  return Outcome::kDone;
}

}  // namespace midge::portable
