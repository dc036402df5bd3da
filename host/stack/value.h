// What is known of a register: nothing, or a few alternatives.
#pragma once

#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

#include "stack/firmware.h"
#include "stack/instruction.h"

namespace midge::host::stack {

struct Alternative {
  enum Kind : uint8_t {
    kNumber,
    kAddress,      // A constant that was formed as addresses are. Flash at 0 makes this matter.
    kStack,        // The stack pointer at the function's entry, plus `number`.
    kOnEntry,      // What register `number` held at the function's entry.
    kInTable,      // The address `number`, plus some index.
    kTableEntry,   // A word that was loaded from there.
    kTableOffset,  // That word plus `number`, as in position-independent jump tables.
  };

  bool is_constant() const { return kind == kNumber || kind == kAddress; }
  bool operator==(const Alternative& other) const {
    return kind == other.kind && number == other.number;
  }
  bool operator<(const Alternative& other) const {
    return std::tie(kind, number) < std::tie(other.kind, other.number);
  }

  Kind kind;
  uint32_t number;
};

// Sorted. Empty if the value is unknown.
using Value = std::vector<Alternative>;

// The number, if the value's only alternative is of this kind.
std::optional<uint32_t> Only(const Value& value, Alternative::Kind kind);

// A value that covers both. Repeated joins soon come to rest.
Value Cover(const Firmware& firmware, const Value& a, const Value& b);

Value Compute(const Firmware& firmware, Effect::Kind operation, const Value& a, const Value& b);

// The word at an address that is not on the stack. Literal pools are constant wherever they lie.
Value Load(const Firmware& firmware, const Value& address);

// The functions in the constant table that a kTableEntry came from, if that is all it can call.
std::optional<std::vector<uint32_t>> FunctionsInTable(const Firmware& firmware, uint32_t address);

}  // namespace midge::host::stack
