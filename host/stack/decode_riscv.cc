// RV32, as GNU objdump prints it with no aliases and numbered registers.
#include "stack/instruction.h"
#include "stack/scan.h"
#include "support/text.h"

namespace midge::host::stack {
namespace {

constexpr int kRa = 1;

int XRegisterIn(std::string_view text) {
  const auto number = StartsWith(text, "x") ? NumberIn(text.substr(1)) : std::nullopt;
  return number && *number < 32 ? static_cast<int>(*number) : kNoRegister;
}

Operand Source(std::string_view text) {
  const int reg = XRegisterIn(text);
  return reg > 0 ? Register(reg) : Number(NumberIn(text).value_or(0));
}

int Destination(std::string_view text) {
  return XRegisterIn(text) > 0 ? XRegisterIn(text) : kScratch;
}

// "offset(base)"
struct Place {
  explicit Place(std::string_view text) {
    offset = Source(TakeUntil(text, '('));
    base = Source(TakeUntil(text, ')'));
  }

  Operand offset, base;
};

void Jump(const Line& line, int link, Operand base, Operand offset, Instruction& out) {
  out.Do(Effect::kAdd, kTarget, base, offset);
  out.flow = link == kRa       ? Instruction::kCall
             : base.reg == kRa ? Instruction::kJumpOrReturn
                               : Instruction::kJump;
  // -msave-restore calls its helpers through another register, and they move the stack pointer.
  if (link > kRa) out.Move(link, Address(line.address + line.bytes));
}

}  // namespace

Instruction DecodeRiscV(const Line& line) {
  const bool compressed = StartsWith(line.mnemonic, "c.");
  const std::string_view name = line.mnemonic.substr(compressed ? 2 : 0);
  const auto is = [&](std::initializer_list<std::string_view> names) {
    return IsOneOf(name, names);
  };
  std::string_view rest = line.operands.substr(0, line.operands.find_first_of("#<"));
  const std::string_view first = TakeUntil(rest, ','), second = TakeUntil(rest, ',');
  const std::string_view third = TakeUntil(rest, ',');
  const std::string_view last = !third.empty() ? third : !second.empty() ? second : first;
  const Operand label = Address(NumberIn(last, 16).value_or(0));

  Instruction out;
  if (is({"beq", "bne", "blt", "bge", "bltu", "bgeu", "beqz", "bnez"})) {
    out.conditional = true;
    Jump(line, 0, label, {}, out);
  } else if (is({"j", "jal"})) {
    Jump(line, is({"j"}) ? 0 : compressed ? kRa : XRegisterIn(first), label, {}, out);
  } else if (compressed && is({"jr", "jalr"})) {
    Jump(line, is({"jr"}) ? 0 : kRa, Source(first), {}, out);
  } else if (is({"jalr"})) {
    Jump(line, XRegisterIn(first), Place(second).base, Place(second).offset, out);
  } else if (is({"mret", "sret"})) {
    out.flow = Instruction::kReturn;
  } else if (is({"unimp"})) {
    out.flow = Instruction::kStop;
  } else if (is({"ebreak", "ecall"})) {
    out.flow = Instruction::kBreak;
    out.Do(Effect::kForget, kRiscVConvention.first_argument);
  } else if (is({"lui", "auipc"})) {
    out.Move(Destination(first),
             Address((Source(second).number << 12) + (is({"lui"}) ? 0 : line.address)));
  } else if (is({"li", "mv"})) {
    out.Move(Destination(first), Source(second));
  } else if (is({"lw", "lwsp"})) {
    out.Do(Effect::kLoad, Destination(first), Place(second).base, Place(second).offset);
  } else if (is({"sw", "swsp", "sh", "sb", "fsw", "fswsp", "fsh", "fsd", "fsdsp"})) {
    const uint32_t bytes = StartsWith(name, "fsd") ? 8 : is({"sb"}) ? 1 : is({"sh", "fsh"}) ? 2 : 4;
    out.Do(Effect::kStore, bytes == 4 && XRegisterIn(first) > 0 ? XRegisterIn(first) : kNoRegister,
           Place(second).base, Place(second).offset, bytes);
  } else if (StartsWith(name, "cm.") ||
             (name.find('.') == 2 && !StartsWith(name, "lr.") && !StartsWith(name, "sc."))) {
    // Zcmp's and the vendors' instructions may push, pop or branch.
    out.flow = Instruction::kUnreadable;
  } else {
    const Effect::Kind kind = is({"add", "addi", "addi16sp", "addi4spn"}) ? Effect::kAdd
                              : is({"sub"})                               ? Effect::kSubtract
                              : is({"slli"})                              ? Effect::kShiftLeft
                              : is({"and", "andi"})                       ? Effect::kAnd
                                                                          : Effect::kForget;
    if (is({"sh1add", "sh2add", "sh3add"})) {
      out.Do(Effect::kShiftLeft, kScratch, Source(second), Number(name[2] - '0'));
      out.Do(Effect::kAdd, Destination(first), Register(kScratch), Source(third));
      return out;
    }
    out.Do(kind, Destination(first), Source(third.empty() ? first : second), Source(last));
    if (StartsWith(name, "amo") || StartsWith(name, "sc.")) {
      out.Do(Effect::kStore, kNoRegister, Place(last).base);
    }
  }
  return out;
}

}  // namespace midge::host::stack
