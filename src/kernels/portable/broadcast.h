// Walks the inputs of an element-wise operator whose shapes broadcast.
#pragma once

#include <stdint.h>

#include "kernels/call.h"

namespace midge::portable {

// The output is a series of rows. Along a row, an input either has an element for each of the
// output's, or repeats a few.
struct Walk {
  static constexpr uint32_t kMaxAxes = 5;
  // Repeated elements are laid out on the stack, so that every row function reads plain arrays.
  static constexpr uint32_t kRepeatBytes = 128;

  // An axis's size, and above it a bit for each input that moves along the axis.
  static constexpr uint32_t SizeOf(uint32_t axis) { return axis & kMaxOffset; }
  static constexpr bool Moves(uint32_t axis, uint32_t input) {
    return (axis >> (kOffsetBits + input) & 1) != 0;
  }

  [[nodiscard]] bool Repeats(uint32_t input) const { return (repeating >> input & 1) != 0; }
  // The base-2 logarithm of an element's size, for the two inputs and then the output.
  [[nodiscard]] uint32_t ElementShift(uint32_t operand) const {
    return element_shifts >> 2 * operand & 3;
  }
  // The unit of the range where there is one row only. Otherwise the unit is a row.
  [[nodiscard]] uint32_t block() const { return 32U * period; }
  // A step's params hold only the axes in use, so the compiler must not assume the array's bound.
  [[nodiscard]] const uint32_t* axes() const { return stored_axes; }

  uint32_t length;
  uint8_t repeating;  // A bit for each input that repeats.
  uint8_t period;     // How many elements it repeats.
  uint8_t element_shifts;
  uint8_t axis_count;
  uint32_t stored_axes[kMaxAxes];  // Those outside a row, innermost first.
};

uint32_t RowCount(const Walk& walk);

// The index of the element of `input` that starts a row.
uint32_t RowStart(const Walk& walk, uint32_t input, uint32_t row);

// The output starts no later than any input that it overlaps.
struct Row {
  const void* first;
  const void* second;
  void* output;
  uint32_t count;  // At least 1.
};

using RowFunction = Outcome (*)(Call& call, const Row& row);

// The params of each kernel that broadcasts are its operation's, and then a Walk.
template <typename Operation>
struct Broadcasting {
  static_assert(sizeof(Operation) % 4 == 0);
  Operation operation;
  Walk walk;
};

// Operands: first, second, output. At most one input repeats.
Outcome Broadcast(Call& call, RowFunction function, uint32_t operation_bytes);

}  // namespace midge::portable
