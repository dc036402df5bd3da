#include "stack/machine_state.h"

namespace midge::host::stack {

MachineState::MachineState(const Firmware& firmware) : firmware_(&firmware) {
  for (uint32_t reg = 0; reg < (firmware.is_arm() ? 15U : 32U); ++reg) {
    registers_[reg] = {{Alternative::kOnEntry, reg}};
  }
  registers_[convention().stack_pointer] = {{Alternative::kStack, 0}};
  constexpr int kGlobalPointer = 3;
  if (const auto address = firmware.AddressOf("__global_pointer$"); address && !firmware.is_arm()) {
    registers_[kGlobalPointer] = {{Alternative::kAddress, *address}};
  }
}

const Convention& MachineState::convention() const {
  return firmware_->is_arm() ? kArmConvention : kRiscVConvention;
}

int32_t MachineState::depth() const {
  const Value& pointer = registers_[convention().stack_pointer];
  return static_cast<int32_t>(0 - Only(pointer, Alternative::kStack).value_or(0));
}

void MachineState::Set(int reg, Value value) {
  if (reg == kNoRegister) return;
  if (reg != convention().stack_pointer && reg != convention().frame_pointer && reg != kScratch) {
    NoteEscape(value);
  }
  registers_[reg] = std::move(value);
}

Value MachineState::Read(const Operand& operand) const {
  if (operand.reg != kNoRegister) return registers_[operand.reg];
  return {{operand.is_address ? Alternative::kAddress : Alternative::kNumber, operand.number}};
}

void MachineState::NoteEscape(const Value& value) {
  if (Only(value, Alternative::kStack)) escaped_ = true;
}

// Saved registers stay, because no correct program writes them through a pointer.
void MachineState::ForgetLocals() {
  if (!escaped_) return;
  const uint32_t saved = convention().preserved | 1U << convention().link;
  for (auto at = words_.begin(); at != words_.end();) {
    const auto reg = Only(at->second, Alternative::kOnEntry);
    at = reg && (saved >> *reg & 1) != 0 ? std::next(at) : words_.erase(at);
  }
}

void MachineState::Store(const Value& address, uint32_t bytes, const Value& value) {
  NoteEscape(value);
  const auto place = Only(address, Alternative::kStack);
  if (!place) return ForgetLocals();
  const int64_t offset = static_cast<int32_t>(*place);
  words_.erase(words_.lower_bound(offset - 3), words_.lower_bound(offset + bytes));
  if (!value.empty()) words_[offset] = value;
}

void MachineState::Apply(const Effect& effect) {
  const Value a = Read(effect.a), b = Read(effect.b);
  const bool accesses = effect.kind == Effect::kLoad || effect.kind == Effect::kStore;
  Value result = effect.kind == Effect::kForget
                     ? Value()
                     : Compute(*firmware_, accesses ? Effect::kAdd : effect.kind, a, b);
  if (result.empty()) {
    NoteEscape(a);
    NoteEscape(b);
  }
  if (effect.kind == Effect::kStore) {
    return Store(result, effect.bytes,
                 effect.reg != kNoRegister ? registers_[effect.reg] : Value());
  }
  if (effect.kind == Effect::kLoad) {
    const auto place = Only(result, Alternative::kStack);
    const auto word = place ? words_.find(static_cast<int32_t>(*place)) : words_.end();
    result = word != words_.end() ? word->second : Load(*firmware_, result);
  }
  Set(effect.reg, std::move(result));
}

void MachineState::AfterCall(uint32_t preserved) {
  for (int reg = 0; reg < kScratch; ++reg) {
    if (((preserved | convention().preserved) >> reg & 1) == 0) registers_[reg].clear();
  }
  registers_[convention().link].clear();
  ForgetLocals();
}

bool MachineState::Absorb(const MachineState& other) {
  const bool had_escaped = escaped_;
  bool changed = false;
  const auto absorb = [&](Value& mine, const Value& theirs) {
    if (mine == theirs) return;
    NoteEscape(mine);
    NoteEscape(theirs);
    Value joined = Cover(*firmware_, mine, theirs);
    changed |= joined != mine;
    mine = std::move(joined);
  };
  for (int reg = 0; reg < kScratch; ++reg) absorb(registers_[reg], other.registers_[reg]);
  for (auto at = words_.begin(); at != words_.end();) {
    const auto theirs = other.words_.find(at->first);
    absorb(at->second, theirs != other.words_.end() ? theirs->second : Value());
    at = at->second.empty() ? words_.erase(at) : std::next(at);
  }
  escaped_ |= other.escaped_;
  return changed || escaped_ != had_escaped;
}

}  // namespace midge::host::stack
