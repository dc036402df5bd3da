// Thumb-1 and Thumb-2, with the FPU's and Helium's instructions, as GNU objdump prints them.
#include "stack/instruction.h"
#include "stack/scan.h"
#include "support/text.h"

namespace midge::host::stack {
namespace {

constexpr int kSp = 13, kLr = 14, kPc = 15;

int RegisterIn(std::string_view text) {
  if (EndsWith(text, "!")) text.remove_suffix(1);
  constexpr std::string_view kNamesFromR10[] = {"sl", "fp", "ip", "sp", "lr", "pc"};
  for (int i = 0; i < 6; ++i) {
    if (text == kNamesFromR10[i]) return 10 + i;
  }
  const auto number = StartsWith(text, "r") ? NumberIn(text.substr(1)) : std::nullopt;
  return number && *number <= kPc ? static_cast<int>(*number) : kNoRegister;
}

// Splits at the commas that are outside brackets.
std::vector<std::string_view> OperandsIn(std::string_view text) {
  text = text.substr(0, text.find_first_of("@;<"));
  std::vector<std::string_view> operands;
  while (!(text = Trimmed(text)).empty()) {
    const size_t closed = text[0] == '[' || text[0] == '{' ? text.find_first_of("]}") : 0;
    const size_t end = std::min(text.find(',', closed), text.size());
    operands.push_back(Trimmed(text.substr(0, end)));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return operands;
}

std::vector<std::string_view> Inside(std::string_view brackets) {
  if (brackets.empty()) return {};
  return OperandsIn(brackets.substr(1, brackets.find_first_of("]}") - 1));
}

// A list's words, lowest first: each a core register, or kNoRegister.
std::vector<int> WordsIn(std::string_view list) {
  std::vector<int> words;
  for (std::string_view item : Inside(list)) {
    const std::string_view first = TakeUntil(item, '-'), last = item.empty() ? first : item;
    if (RegisterIn(first) != kNoRegister) {
      for (int reg = RegisterIn(first); reg <= RegisterIn(last); ++reg) words.push_back(reg);
    } else if (!first.empty()) {
      const uint32_t span =
          NumberIn(last.substr(1)).value_or(0) - NumberIn(first.substr(1)).value_or(0);
      words.insert(words.end(), (span % 32 + 1) * (first[0] == 'd' ? 2 : 1), kNoRegister);
    }
  }
  return words;
}

bool IsCondition(std::string_view text) {
  return IsOneOf(text, {"eq", "ne", "cs", "cc", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls",
                        "ge", "lt", "gt", "le", "al"});
}

Instruction::Predicate PredicateOf(const Firmware& firmware, const Line& line) {
  for (size_t back = 1; back <= 4 && &line != firmware.lines().data() + back - 1; ++back) {
    const std::string_view pattern = (&line - back)->mnemonic;
    if (!StartsWith(pattern, "it")) continue;
    if (back >= pattern.size()) break;
    return pattern[back] == 't' ? Instruction::kThen : Instruction::kElse;
  }
  return Instruction::kAlways;
}

bool ShiftsBack(const Line& down, const Line* up) {
  if (down.mnemonic != "lsrs" || up == nullptr || up->mnemonic != "lsls") return false;
  const std::vector<std::string_view> first = OperandsIn(down.operands);
  return first.size() == 3 && OperandsIn(up->operands) == std::vector{first[0], first[0], first[2]};
}

class Decoder {
 public:
  Decoder(const Firmware& firmware, const Line& line)
      : firmware_(firmware),
        line_(line),
        name_(line.mnemonic.substr(0, line.mnemonic.find('.'))),
        operands_(OperandsIn(line.operands)) {
    out_.predicate = PredicateOf(firmware, line);
    if (out_.predicate != Instruction::kAlways && name_.size() > 2 &&
        IsCondition(name_.substr(name_.size() - 2))) {
      name_.remove_suffix(2);
    }
    out_.sets_flags = EndsWith(name_, "s") || Is({"cmp", "cmn", "tst", "teq", "msr"});
  }

  Instruction Decode() {
    if (!Branch() && !Multiple() && !Single() && !Arithmetic()) Other();
    return out_;
  }

 private:
  bool Is(std::initializer_list<std::string_view> names) const { return IsOneOf(name_, names); }
  bool Starts(std::initializer_list<std::string_view> prefixes) const {
    return std::any_of(prefixes.begin(), prefixes.end(),
                       [&](std::string_view prefix) { return StartsWith(name_, prefix); });
  }
  std::string_view Text(size_t index) const {
    return index < operands_.size() ? operands_[index] : std::string_view();
  }
  uint32_t Pc() const { return line_.address + 4; }

  // Anything but a register or a number leaves an unknown value in the scratch register.
  Operand Source(std::string_view text, std::string_view shift = {}) {
    const int reg = RegisterIn(text);
    const auto number = StartsWith(text, "#") ? NumberIn(text.substr(1)) : std::nullopt;
    const Operand plain = reg == kPc ? Address(Pc()) : number ? Number(*number) : Register(reg);
    if (shift.empty() && (number || reg != kNoRegister)) return plain;
    const auto left = StartsWith(shift, "lsl #") ? NumberIn(shift.substr(5)) : std::nullopt;
    out_.Do(left && reg != kNoRegister ? Effect::kShiftLeft : Effect::kForget, kScratch, plain,
            Number(left.value_or(0)));
    return Register(kScratch);
  }

  // Writing the program counter is a jump.
  int Destination(int reg, Instruction::Flow flow = Instruction::kJump) {
    if (reg != kPc) return reg;
    out_.flow = flow;
    return kTarget;
  }

  bool Branch() {
    const bool loops = Starts({"wls"}) || Is({"le", "letp"});
    out_.conditional =
        loops || Is({"cbz", "cbnz"}) || (Starts({"b"}) && IsCondition(name_.substr(1)));
    if (Is({"tbb", "tbh"})) {
      const std::vector<std::string_view> parts = Inside(Text(0));
      const bool follows = !parts.empty() && RegisterIn(parts[0]) == kPc;
      out_.flow = follows ? Instruction::kJumpByTable : Instruction::kJumpWithin;
      out_.entry_bytes = Is({"tbb"}) ? 1 : 2;
      return true;
    }
    if (!out_.conditional && !Is({"b", "bl", "bx", "blx", "bxns", "blxns", "bxaut"})) return false;
    if (loops && RegisterIn(Text(0)) == kLr) out_.Do(Effect::kForget, kLr);
    const std::string_view target = Text(Is({"bxaut"}) ? 0 : operands_.size() - 1);
    const int reg = RegisterIn(target);
    const auto address = NumberIn(target, 16);
    out_.flow = Is({"bl", "blx", "blxns"}) ? Instruction::kCall
                : reg == kLr               ? Instruction::kJumpOrReturn
                                           : Instruction::kJump;
    // Those two switch to the Arm instruction set.
    if (reg == kPc || (reg == kNoRegister && (!address || Is({"blx"})))) {
      out_.flow = Instruction::kUnreadable;
    }
    out_.Move(kTarget, reg != kNoRegister ? Register(reg) : Address(address.value_or(0) | 1));
    return true;
  }

  bool Multiple() {
    const bool on_stack = Is({"push", "pop", "vpush", "vpop"});
    if (!on_stack && !Starts({"ldm", "stm", "vldm", "vstm", "fldm", "fstm"})) return false;
    const int base = on_stack ? kSp : RegisterIn(Text(0));
    std::vector<int> words = WordsIn(Text(on_stack ? 0 : 1));
    if (EndsWith(name_, "x")) words.push_back(kNoRegister);
    const auto bytes = static_cast<uint32_t>(words.size() * 4);
    const bool descends = Is({"push", "vpush"}) || name_.find("db") != std::string::npos;
    const bool stores = Is({"push", "vpush"}) || name_.find("stm") != std::string::npos;
    out_.Do(Effect::kSubtract, kScratch, Register(base), Number(descends ? bytes : 0));
    if (on_stack || EndsWith(Text(0), "!")) {
      out_.Do(descends ? Effect::kSubtract : Effect::kAdd, base, Register(base), Number(bytes));
    }
    for (uint32_t i = 0; i < words.size(); ++i) Transfer(stores, words[i], base, i * 4, 4);
    return true;
  }

  // At an offset from the address in the scratch register.
  void Transfer(bool stores, int reg, int base, uint32_t offset, uint32_t bytes) {
    if (stores) {
      out_.Do(Effect::kStore, reg, Register(kScratch), Number(offset), bytes);
    } else if (reg != kNoRegister) {
      const bool pops =
          base == kSp && std::any_of(out_.effects.begin(), out_.effects.end(),
                                     [](const Effect& effect) { return effect.reg == kSp; });
      out_.Do(bytes == 4 ? Effect::kLoad : Effect::kForget,
              Destination(reg, pops ? Instruction::kJumpOrReturn : Instruction::kJump),
              bytes == 4 ? Register(kScratch) : Operand(), Number(offset));
    }
  }

  bool Single() {
    const auto is_place = [](std::string_view text) { return text[0] == '['; };
    const auto at = static_cast<size_t>(
        std::find_if(operands_.begin(), operands_.end(),
                     [&](std::string_view text) { return !text.empty() && is_place(text); }) -
        operands_.begin());
    std::vector<std::string_view> parts = Inside(Text(at));
    if (parts.empty()) return false;
    parts.resize(3);
    const int base = RegisterIn(parts[0]);
    const bool stores = Starts({"st", "vst"});
    if (base == kNoRegister) {
      // Helium gathers and scatters through a vector of addresses.
      out_.Do(Effect::kForget, kScratch);
    } else {
      const Operand offset = parts[1].empty() ? Number(0) : Source(parts[1], parts[2]);
      out_.Do(Effect::kAdd, kScratch, base == kPc ? Address(Pc() & ~3U) : Register(base), offset);
      const bool interleaves = StartsWith(Text(0), "{");
      if (EndsWith(Text(at), "!")) {
        out_.Do(interleaves ? Effect::kForget : Effect::kAdd, base, Register(kScratch));
      }
      const auto step = StartsWith(Text(at + 1), "#") ? NumberIn(Text(at + 1).substr(1)) : 0;
      if (!Text(at + 1).empty())
        out_.Do(Effect::kAdd, base, Register(base), Number(step.value_or(0)));
    }

    if (Is({"ldr", "str", "ldrd", "strd"})) {
      const int first = RegisterIn(Text(0));
      Transfer(stores, first, base, 0, 4);
      if (EndsWith(name_, "d"))
        Transfer(stores, at == 2 ? RegisterIn(Text(1)) : first + 1, base, 4, 4);
    } else if (stores) {
      const char bank = Text(0).empty() ? 'r' : Text(0)[0];
      const uint32_t bytes = bank == '{'            ? 64
                             : bank == 'q'          ? 16
                             : bank == 'd'          ? 8
                             : EndsWith(name_, "b") ? 1
                             : EndsWith(name_, "h") ? 2
                                                    : 4;
      Transfer(true, kNoRegister, base, 0, bytes);
      if (Starts({"strex", "stlex"}))
        out_.Do(Effect::kForget, RegisterIn(Text(0)), Source(Text(1)));
    } else {
      for (size_t i = 0; i < at; ++i) Transfer(false, RegisterIn(Text(i)), base, 0, 0);
    }
    return true;
  }

  bool Arithmetic() {
    const int reg = RegisterIn(Text(0));
    if (reg == kNoRegister) return false;
    if (Is({"mov", "movs", "movw"})) {
      const bool returns = RegisterIn(Text(1)) == kLr;
      out_.Move(Destination(reg, returns ? Instruction::kJumpOrReturn : Instruction::kJump),
                Source(Text(1), Text(2)));
      return true;
    }
    if (Is({"mvn", "mvns", "neg", "negs"})) {
      out_.Do(Effect::kSubtract, reg, Number(Starts({"mvn"}) ? ~0U : 0), Source(Text(1), Text(2)));
      return true;
    }
    if (Is({"bfc"}) && Text(1) == "#0") {
      out_.Do(Effect::kAnd, reg, Register(reg), Number(~0U << (Source(Text(2)).number & 31)));
      return true;
    }
    // Thumb-1 aligns an address with a shift down and a shift up.
    if (Is({"lsrs"}) && ShiftsBack(line_, firmware_.LineAt(line_.address + 2))) {
      out_.Do(Effect::kAnd, reg, Source(Text(1)), Number(~0U << (Source(Text(2)).number & 31)));
      return true;
    }
    const Line* previous = firmware_.LineAt(line_.address - 2);
    if (previous != nullptr && ShiftsBack(*previous, &line_)) return true;
    if (Is({"mla"})) {
      out_.Do(Effect::kForget, kScratch, Source(Text(1)), Source(Text(2)));
      out_.Do(Effect::kAdd, reg, Register(kScratch), Source(Text(3)));
      return true;
    }
    const bool adds = Is({"add", "adds", "addw"}), reversed = Is({"rsb", "rsbs"});
    const bool clears = Is({"bic", "bics"});
    const Effect::Kind kind = adds                                      ? Effect::kAdd
                              : Is({"sub", "subs", "subw"}) || reversed ? Effect::kSubtract
                              : Is({"lsl", "lsls"})                     ? Effect::kShiftLeft
                              : Is({"and", "ands"}) || clears           ? Effect::kAnd
                              : Is({"orr", "orrs"})                     ? Effect::kOr
                              : Is({"movt"})                            ? Effect::kSetHighHalf
                                                                        : Effect::kForget;
    if (kind == Effect::kForget) return false;
    if (reg == kPc) {
      out_.flow = adds ? Instruction::kJumpWithin : Instruction::kUnreadable;
      return true;
    }
    const size_t first = operands_.size() == 2 ? 0 : 1;
    Operand a = Source(Text(first)), b = Source(Text(first + 1), Text(first + 2));
    if (a.is_address && b.reg == kNoRegister) a.number &= ~3U;  // ADR
    if (clears) {
      out_.Do(Effect::kSubtract, kScratch, Number(~0U), b);
      b = Register(kScratch);
    }
    if (reversed) std::swap(a, b);
    out_.Do(kind, reg, a, b);
    return true;
  }

  // Forgets each register that the instruction may write.
  void Other() {
    if (Is({"udf"})) out_.flow = Instruction::kStop;
    if (Is({"bkpt", "svc"})) {
      out_.flow = Instruction::kBreak;
      out_.Do(Effect::kForget, 0);
    }
    if (Is({"cmp", "cmn", "tst", "teq", "msr", "vmsr", "aut", "autg"})) return;
    const bool writes_any = Starts({"v", "clrm", "mrc", "mrrc", "cx"});
    const bool writes_two =
        Starts({"umull", "smull", "umlal", "smlal", "smlsld", "umaal"}) ||
        Is({"lsll", "lsrl", "asrl", "uqrshll", "sqrshrl", "uqshll", "sqshll", "urshrl", "srshrl"});
    const std::vector<std::string_view> texts = Is({"clrm"}) ? Inside(Text(0)) : operands_;
    for (const std::string_view text : texts) {
      if (RegisterIn(text) != kNoRegister) out_.Do(Effect::kForget, kScratch, Source(text));
    }
    for (size_t i = 0; i < texts.size() && (writes_any || i < (writes_two ? 2U : 1U)); ++i) {
      const int reg = RegisterIn(texts[i]);
      if (reg != kNoRegister && !(Starts({"v"}) && reg == kSp))
        out_.Do(Effect::kForget, Destination(reg));
    }
  }

  const Firmware& firmware_;
  const Line& line_;
  std::string_view name_;
  std::vector<std::string_view> operands_;
  Instruction out_;
};

}  // namespace

Instruction DecodeThumb(const Firmware& firmware, const Line& line) {
  // Thumb's 32-bit instructions start with a high half of at least this; Arm's rarely do.
  constexpr uint32_t kLeastWideHalf = 0xE800;
  if (line.bytes == 4 && firmware.Read(line.address, 2).value_or(0) < kLeastWideHalf) {
    Instruction arm;
    arm.flow = Instruction::kUnreadable;
    return arm;
  }
  return Decoder(firmware, line).Decode();
}

}  // namespace midge::host::stack
