// The registers and the stack's words at one point in a function.
#pragma once

#include <array>
#include <map>

#include "stack/value.h"

namespace midge::host::stack {

class MachineState {
 public:
  // As a function finds it.
  explicit MachineState(const Firmware& firmware);

  const Convention& convention() const;
  const Value& operator[](int reg) const { return registers_[reg]; }
  void Set(int reg, Value value);

  // Bytes below the stack pointer at entry, as long as the stack pointer is a kStack.
  int32_t depth() const;

  void Apply(const Effect& effect);
  // `preserved` has a bit for each register that the callee leaves alone.
  void AfterCall(uint32_t preserved);
  // True if this state changed.
  bool Absorb(const MachineState& other);

 private:
  Value Read(const Operand& operand) const;
  void Store(const Value& address, uint32_t bytes, const Value& value);
  void NoteEscape(const Value& value);
  void ForgetLocals();

  const Firmware* firmware_;
  std::array<Value, kRegisterCount> registers_;
  std::map<int32_t, Value> words_;  // By their offset from the stack pointer at entry.
  bool escaped_ = false;            // Whether code that is not followed may know a local's address.
};

}  // namespace midge::host::stack
