// What an instruction does to registers, memory and control, in the same terms for every core.
#pragma once

#include <cstdint>
#include <vector>

#include "stack/firmware.h"

namespace midge::host::stack {

// A core's own registers keep their numbers. Two more serve within one instruction.
inline constexpr int kNoRegister = -1, kScratch = 32, kTarget = 33, kRegisterCount = 34;

struct Operand {
  int reg = kNoRegister;
  uint32_t number = 0;
  bool is_address = false;
};

inline Operand Register(int reg) { return {reg, 0, false}; }
inline Operand Number(uint32_t number) { return {kNoRegister, number, false}; }
inline Operand Address(uint32_t address) { return {kNoRegister, address, true}; }

struct Effect {
  enum Kind : uint8_t {
    kAdd,  // reg = a + b, and so on.
    kSubtract,
    kShiftLeft,
    kAnd,
    kOr,
    kSetHighHalf,
    kForget,  // reg = something that depends on a and b.
    kLoad,    // reg = the word at a + b.
    kStore,   // `bytes` at a + b = reg, if there is one.
  };

  Kind kind;
  int reg;
  Operand a = {};
  Operand b = {};
  uint32_t bytes = 4;
};

struct Instruction {
  enum Flow : uint8_t {
    kNext,
    kJump,          // To kTarget.
    kJumpOrReturn,  // The same, but an unknown target is the way back to the caller.
    kJumpWithin,    // To anywhere in the function.
    kJumpByTable,   // By the table of `entry_bytes` offsets that follows.
    kCall,
    kReturn,
    kBreak,  // Goes on under a debugger, but may be the function's last.
    kStop,
    kUnreadable,
  };
  // Its place in an IT block.
  enum Predicate : uint8_t { kAlways, kThen, kElse };

  void Do(Effect::Kind kind, int reg, Operand a = {}, Operand b = {}, uint32_t bytes = 4) {
    effects.push_back({kind, reg, a, b, bytes});
  }
  void Move(int reg, Operand from) { Do(Effect::kAdd, reg, from); }

  std::vector<Effect> effects;
  Flow flow = kNext;
  bool conditional = false;  // It may also go on to the next.
  Predicate predicate = kAlways;
  bool sets_flags = false;
  uint32_t entry_bytes = 0;
};

// The registers' roles in the calling convention.
struct Convention {
  int stack_pointer;
  int frame_pointer;
  int link;
  int first_argument;
  int argument_count;
  uint32_t preserved;  // A bit for each register that a call leaves alone.
};

inline constexpr Convention kArmConvention = {13, 7, 14, 0, 4, 0x2FF0};
inline constexpr Convention kRiscVConvention = {2, 8, 1, 10, 8, 0x0FFC031D};

// The line is one of the firmware's, and no data.
Instruction DecodeThumb(const Firmware& firmware, const Line& line);
Instruction DecodeRiscV(const Line& line);

}  // namespace midge::host::stack
