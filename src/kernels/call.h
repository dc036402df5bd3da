// How every kernel is called: a params struct, its buffers, and the part of the work to do.
#pragma once

#include <stdint.h>

#include "kernels/compiler.h"

namespace midge {

// A buffer's place as plain data: a space in the top four bits, and an offset into it.
enum class Ref : uint32_t { kAbsent = 0 };

inline constexpr uint32_t kOffsetBits = 28;
inline constexpr uint32_t kMaxOffset = (uint32_t{1} << kOffsetBits) - 1;

constexpr uint32_t SpaceOf(Ref ref) { return static_cast<uint32_t>(ref) >> kOffsetBits; }
constexpr uint32_t OffsetOf(Ref ref) { return static_cast<uint32_t>(ref) & kMaxOffset; }
constexpr Ref MakeRef(uint32_t space, uint32_t offset) {
  return static_cast<Ref>(space << kOffsetBits | offset);
}

enum class Outcome : uint8_t {
  kDone,
  kJump,  // Go on elsewhere: `needed` is that step's index, and `found` the plan's link to it.
  kStop,  // End this invoke quietly.
  // Faults. `needed` and `found` hold the numbers that the comments name.
  kIndexOutOfRange,  // The count, and the index.
  kDivisionByZero,
  kOutOfDomain,   // The least valid value, and the value.
  kSizeMismatch,  // The size that the output has, and the size that the data asks for.
  kBadEncoding,
  kTooManyTurns,  // The limit.
  kCustomFailed,  // Nothing, and the operator's own status.
};

struct Call {
  template <typename Params>
  [[nodiscard]] MIDGE_INLINE const Params& params() const {
    return *static_cast<const Params*>(raw_params);
  }

  // The step's buffers, in the order that prepare gave them; null for an absent one. Those in the
  // arena are aligned to 16 bytes, and all others to 4 (8 for 64-bit elements).
  template <typename T>
  [[nodiscard]] MIDGE_INLINE T* operand(uint32_t index) const {
    return reinterpret_cast<T*>(Locate(index));
  }

  // One copy of this saves kilobytes, for a few cycles in each step.
  [[nodiscard]] MIDGE_NOINLINE uint8_t* Locate(uint32_t index) const {
    const Ref ref = operands[index];
    return spaces[SpaceOf(ref)] + OffsetOf(ref);
  }

  Outcome Fail(Outcome fault, int32_t needed_value, int32_t found_value) {
    needed = needed_value;
    found = found_value;
    return fault;
  }

  const void* raw_params;
  const Ref* operands;
  uint8_t* const* spaces;
  // A ranged step computes units [begin, end): output pixels, or outputs of a dense layer. The
  // caller may split the whole into consecutive ranges, and leaves scratch alone between them.
  uint32_t begin;
  uint32_t end;
  uint32_t loop_turns;  // Taken so far in this invoke.
  int32_t needed;
  int32_t found;
};

using Kernel = Outcome (*)(Call&);

}  // namespace midge
