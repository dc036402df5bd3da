#include "stack/routine.h"

#include <tuple>

#include "stack/machine_state.h"
#include "stack/scan.h"
#include "support/text.h"

namespace midge::host::stack {
namespace {

// Compiled code has one depth at each instruction. Shared epilogues have a few.
constexpr size_t kMostDepths = 16;
constexpr size_t kMostInstructionsFollowed = 5'000'000;
constexpr size_t kMostRoutinesInProgress = 200;

// Whether the condition of the current IT block holds.
enum class Truth : uint8_t { kUnknown, kTrue, kFalse };

// libgcc's helpers for a switch in Thumb-1. Each returns through the table that follows its call.
struct SwitchHelper {
  const char* name;
  uint32_t entry_bytes;
  bool is_signed;
};
constexpr SwitchHelper kSwitchHelpers[] = {{"__gnu_thumb1_case_uqi", 1, false},
                                           {"__gnu_thumb1_case_sqi", 1, true},
                                           {"__gnu_thumb1_case_uhi", 2, false},
                                           {"__gnu_thumb1_case_shi", 2, true},
                                           {"__gnu_thumb1_case_si", 4, true}};

bool IsPadding(const Line& line) {
  return StartsWith(line.mnemonic, "nop") || line.mnemonic == "c.nop";
}

class Walk {
 public:
  Walk(Routines& routines, uint32_t entry)
      : routines_(routines), firmware_(routines.firmware()), entry_(entry) {}

  Routine Run() {
    Reach(entry_, MachineState(firmware_), entry_);
    do {
      while (!pending_.empty()) {
        const Point point = *pending_.begin();
        pending_.erase(pending_.begin());
        Follow(std::get<0>(point), states_.at(point), std::get<2>(point));
      }
    } while (ReachNextCase() || ReachAnyLabel());
    if (!routine_.obstacles.empty()) Returns(0);
    return routine_;
  }

 private:
  using Point = std::tuple<uint32_t, int32_t, Truth>;

  bool IsCode(uint32_t address) const {
    const Line* line = firmware_.LineAt(address);
    return line != nullptr && !line->is_data();
  }
  bool StartsFunction(uint32_t address) const { return firmware_.functions().count(address) != 0; }
  bool EndsFunction(uint32_t from, uint32_t next) const {
    const Symbol* function = firmware_.FunctionAround(from);
    for (const Line* line; (line = firmware_.LineAt(next)) && IsPadding(*line);) {
      next += line->bytes;
    }
    return !IsCode(next) || (function != nullptr && function->sized && !function->Holds(next));
  }
  bool IsStartUp(uint32_t address) const {
    const Symbol* function = firmware_.FunctionAround(address);
    return function != nullptr && (function->start == firmware_.entry() ||
                                   function->MatchesAny({"_start", "_mainCRTStartup"}));
  }
  void Obstruct(uint32_t address, const char* what) { routine_.obstacles.emplace(address, what); }

  void Reach(uint32_t address, const MachineState& state, uint32_t from,
             Truth truth = Truth::kUnknown) {
    if (!IsCode(address)) {
      return Obstruct(from, firmware_.LineAt(address) != nullptr
                                ? "runs into data, or an instruction that objdump does not know"
                                : "leads to code that is not in the firmware");
    }
    std::set<int32_t>& depths = depths_[address];
    if (depths.count(state.depth()) == 0 && depths.size() >= kMostDepths) {
      if (state.depth() > *depths.begin())
        Obstruct(address, "takes more stack in each turn of a loop");
      return;
    }
    depths.insert(state.depth());
    const Point point = {address, state.depth(), truth};
    const auto [at, is_new] = states_.emplace(point, state);
    if (is_new || at->second.Absorb(state)) pending_.insert(point);
  }

  const Instruction& Decoded(const Line& line) {
    auto at = decoded_.find(line.address);
    if (at != decoded_.end()) return at->second;
    return decoded_[line.address] =
               firmware_.is_arm() ? DecodeThumb(firmware_, line) : DecodeRiscV(line);
  }

  // Runs on until the path ends or meets another.
  void Follow(uint32_t address, MachineState state, Truth truth) {
    for (;;) {
      if (++followed_ > kMostInstructionsFollowed) return Obstruct(entry_, "has too many paths");
      const Line& line = *firmware_.LineAt(address);
      const Instruction& instruction = Decoded(line);
      uint32_t next = address + line.bytes;
      depths_[address].insert(state.depth());
      if (instruction.predicate == Instruction::kAlways) {
        truth = Truth::kUnknown;
      } else if (truth == Truth::kUnknown) {
        Reach(address, state, address, Truth::kTrue);
        return Reach(address, state, address, Truth::kFalse);
      }
      const bool skipped = instruction.predicate ==
                           (truth == Truth::kTrue ? Instruction::kElse : Instruction::kThen);
      if (!skipped) {
        if (!Execute(line, instruction, state, next)) return;
        if (instruction.sets_flags) truth = Truth::kUnknown;
      }
      // The two halves of an IT block meet again at its end.
      const bool block_ends = instruction.predicate != Instruction::kAlways && IsCode(next) &&
                              Decoded(*firmware_.LineAt(next)).predicate == Instruction::kAlways;
      if (block_ends) truth = Truth::kUnknown;
      const auto met = states_.lower_bound({next, INT32_MIN, Truth::kUnknown});
      if (block_ends || instruction.conditional || !IsCode(next) ||
          (met != states_.end() && std::get<0>(met->first) == next)) {
        return Reach(next, state, address, truth);
      }
      address = next;
    }
  }

  // True if the path goes on at `next`.
  bool Execute(const Line& line, const Instruction& instruction, MachineState& state,
               uint32_t& next) {
    for (const Effect& effect : instruction.effects) {
      if (!Apply(line, effect, state, next)) return false;
    }
    switch (instruction.flow) {
      case Instruction::kNext:
        return true;
      case Instruction::kJump:
      case Instruction::kJumpOrReturn:
        Jump(line.address, state, instruction.flow == Instruction::kJumpOrReturn);
        return instruction.conditional;
      case Instruction::kJumpWithin:
        JumpWithin(line.address, state);
        return false;
      case Instruction::kJumpByTable:
        JumpByOffsets(line.address, next, {"", instruction.entry_bytes, false}, state);
        return false;
      case Instruction::kCall:
        return Call(line.address, next, state);
      case Instruction::kReturn:
        Return(line.address, state, UINT32_MAX);
        return false;
      case Instruction::kBreak:
        return !EndsFunction(line.address, next);
      case Instruction::kUnreadable:
        Obstruct(line.address, "has an instruction that is neither Thumb nor standard RV32");
        return false;
      case Instruction::kStop:
        return false;
    }
    return false;
  }

  bool Apply(const Line& line, const Effect& effect, MachineState& state, uint32_t& next) {
    const int sp = state.convention().stack_pointer;
    const Value old_pointer = effect.reg == sp ? state[sp] : Value();
    state.Apply(effect);
    if (effect.reg == kNoRegister || effect.kind == Effect::kStore) return true;
    const bool is_label = effect.reg == kTarget && effect.a.reg == kNoRegister;
    for (const Alternative& one : state[effect.reg]) {
      if (is_label || (one.kind != Alternative::kAddress && one.kind != Alternative::kTableEntry))
        continue;
      routine_.addresses.insert(one.number);
    }
    if (effect.reg != sp) return true;

    // A C library's start-up code chooses among several stacks, or asks the debugger for one.
    const bool chooses_stack = !Only(state[sp], Alternative::kStack) && effect.a.reg != sp &&
                               Only(old_pointer, Alternative::kStack) == 0U &&
                               IsStartUp(line.address);
    if (chooses_stack || Only(state[sp], Alternative::kAddress)) {
      // Start-up code takes a fresh stack. Counting on from the old one errs on the safe side.
      state.Set(sp, old_pointer);
      const Line* low_half = firmware_.LineAt(next);
      if (IsOneOf(line.mnemonic, {"auipc", "lui"}) && low_half != nullptr &&
          low_half->mnemonic.find("addi") != std::string::npos &&
          StartsWith(low_half->operands, "x2,")) {
        next += low_half->bytes;
      }
    } else if (!Only(state[sp], Alternative::kStack)) {
      routine_.allocates_on_stack |= effect.kind != Effect::kLoad;
      Obstruct(line.address,
               effect.kind == Effect::kLoad
                   ? "loads the stack pointer from memory"
                   : "moves the stack pointer by an amount that is only known when it "
                     "runs, as alloca and variable-length arrays do");
      return false;
    }
    routine_.frame_bytes = std::max<int64_t>(routine_.frame_bytes, state.depth());
    return true;
  }

  void Returns(uint32_t preserved) {
    routine_.returns = true;
    routine_.preserved &= preserved;
  }

  void Return(uint32_t from, const MachineState& state, uint32_t preserved) {
    if (state.depth() > 0) Obstruct(from, "returns with part of its frame still on the stack");
    for (uint32_t reg = 0; reg < kScratch; ++reg) {
      if (Only(state[static_cast<int>(reg)], Alternative::kOnEntry) != reg)
        preserved &= ~(1U << reg);
    }
    Returns(preserved);
  }

  // Returns what the callee preserves, or nothing if it never comes back.
  std::optional<uint32_t> NoteCall(uint32_t from, const Value& target, const MachineState& state) {
    const Line& line = *firmware_.LineAt(from);
    CallSite call = {target, {}, line.operands.find('<') == std::string::npos};
    for (int i = 0; i < state.convention().argument_count; ++i) {
      call.arguments.push_back(state[state.convention().first_argument + i]);
    }
    const auto [at, is_new] = routine_.calls.emplace(std::pair(from, state.depth()), call);
    if (!is_new) {
      at->second.target = Cover(firmware_, at->second.target, target);
      for (size_t i = 0; i < call.arguments.size(); ++i) {
        at->second.arguments[i] = Cover(firmware_, at->second.arguments[i], call.arguments[i]);
      }
    }
    const auto address = Only(target, Alternative::kAddress);
    const Routine* callee = address ? routines_.IfAvailable(*address & ~1U) : nullptr;
    if (callee == nullptr) return 0;
    return callee->returns ? std::optional(callee->preserved) : std::nullopt;
  }

  bool Call(uint32_t from, uint32_t next, MachineState& state) {
    const auto pointer = Only(state[kTarget], Alternative::kAddress);
    const Symbol* caller = firmware_.FunctionAround(from);
    const uint32_t address = pointer.value_or(0) & ~1U;
    // Thumb-1's long jump, or a subroutine that belongs to the function.
    if (pointer && caller != nullptr && caller->sized && caller->Holds(address) &&
        !StartsFunction(address)) {
      state.Set(state.convention().link, {{Alternative::kAddress, next}});
      Reach(address, state, from);
      return false;
    }
    const auto preserved = NoteCall(from, state[kTarget], state);
    if (const Symbol* callee = firmware_.FunctionAtPointer(pointer.value_or(0))) {
      for (const SwitchHelper& helper : kSwitchHelpers) {
        if (callee->name().bare != helper.name) continue;
        state.Set(state.convention().link, {});
        JumpByOffsets(from, next, helper, state);
        return false;
      }
    }
    // A compiler may know that a call never returns where this analysis does not.
    if (!preserved || (EndsFunction(from, next) && (state.depth() != 0 || !IsCode(next)))) {
      return false;
    }
    state.AfterCall(*preserved);
    return true;
  }

  void TailCall(uint32_t from, const Value& target, const MachineState& state) {
    const auto preserved = NoteCall(from, target, state);
    if (!preserved) return;
    // Assembly may set the return address by hand.
    for (const Alternative& way_back : state[state.convention().link]) {
      if (way_back.kind != Alternative::kAddress || !IsCode(way_back.number & ~1U)) continue;
      MachineState after = state;
      after.AfterCall(*preserved);
      Reach(way_back.number & ~1U, after, from);
    }
    if (state.depth() <= 0) {
      Return(from, state, *preserved);
    } else {
      Returns(0);
    }
  }

  void Jump(uint32_t from, const MachineState& state, bool may_return) {
    constexpr uint32_t kLeastExceptionReturn = 0xFFFFFF00;
    const Value& target = state[kTarget];
    if (target.empty() && may_return) return Return(from, state, UINT32_MAX);
    if (target.empty()) {
      TailCall(from, target, state);
      // With a frame in use it is no tail call, but a label that was kept in memory.
      if (state.depth() > 0) JumpWithin(from, state);
    }
    const Symbol* function = firmware_.FunctionAround(from);
    for (const Alternative& one : target) {
      const uint32_t address = one.number & ~1U;
      if (one ==
              Alternative{Alternative::kOnEntry, static_cast<uint32_t>(state.convention().link)} ||
          (one.is_constant() && firmware_.is_arm() && address >= kLeastExceptionReturn)) {
        Return(from, state, UINT32_MAX);
      } else if (one.kind == Alternative::kAddress) {
        const bool leaves = StartsFunction(address) && address != entry_ && state.depth() == 0 &&
                            firmware_.functions().at(address).sized &&
                            !StartsWith(firmware_.Describe(address), "__riscv_save");
        leaves ? TailCall(from, {one}, state) : Reach(address, state, from);
      } else if (one.kind == Alternative::kInTable && function != nullptr &&
                 function->Holds(address)) {
        JumpWithin(from, state);
      } else if (!JumpByWords(from, one, state)) {
        TailCall(from, {one}, state);
      }
    }
  }

  // The table is all the data that follows. Its padding leads to no instruction, or does no harm.
  void JumpByOffsets(uint32_t from, uint32_t table, const SwitchHelper& kind,
                     const MachineState& state) {
    const uint32_t bytes = kind.entry_bytes, shift = 32 - 8 * bytes;
    if (bytes == 4) table = (table + 3) & ~3U;
    const Symbol* function = firmware_.FunctionAround(from);
    bool found = false;
    for (uint32_t at = table; function && function->Holds(at) && !IsCode(at); at += bytes) {
      uint32_t offset = firmware_.Read(at, bytes).value_or(0);
      if (kind.is_signed) offset = static_cast<int32_t>(offset << shift) >> shift;
      const uint32_t label = (table + (bytes == 4 ? offset : offset * 2)) & ~1U;
      if (!IsCode(label) || !function->Holds(label)) continue;
      found = true;
      Reach(label, state, from);
    }
    if (!found) JumpWithin(from, state);
  }

  // A table of labels has no symbol. It ends at the first word that is not this function's.
  bool JumpByWords(uint32_t from, const Alternative& entry, const MachineState& state) {
    const bool relative = entry.kind == Alternative::kTableOffset;
    const Symbol* function = firmware_.FunctionAround(from);
    if ((!relative && entry.kind != Alternative::kTableEntry) || function == nullptr) return false;
    std::map<uint32_t, uint32_t> labels;
    for (uint32_t at = entry.number;; at += 4) {
      const auto word = firmware_.Read(at);
      const uint32_t label = (word.value_or(0) + (relative ? entry.number : 0)) & ~1U;
      // A case that cannot happen may point just past the end.
      if (word && label == function->end) continue;
      if (!word || label == function->start || !function->Holds(label) || !IsCode(label)) break;
      labels[at] = label;
    }
    if (labels.empty()) return false;
    table_starts_.insert(entry.number);
    Switch& known =
        switches_.try_emplace({from, state.depth(), entry.number}, Switch{state, labels})
            .first->second;
    known.state.Absorb(state);
    for (const uint32_t label : known.taken) Reach(label, known.state, from);
    return true;
  }

  // One case at a time, because the next switch's table may follow at once, and that switch may
  // only be found inside one of these cases.
  bool ReachNextCase() {
    for (auto& [key, known] : switches_) {
      if (known.waiting.empty()) continue;
      const auto [place, label] = *known.waiting.begin();
      known.waiting.erase(place);
      if (*std::prev(table_starts_.upper_bound(place)) == std::get<2>(key)) {
        known.taken.push_back(label);
        Reach(label, known.state, std::get<0>(key));
      }
      return true;
    }
    return false;
  }

  void JumpWithin(uint32_t from, const MachineState& state) {
    if (firmware_.FunctionAround(from) == nullptr)
      return Obstruct(from, "jumps to a computed address");
    open_jumps_.try_emplace({from, state.depth()}, state).first->second.Absorb(state);
  }

  std::vector<uint32_t> InstructionsAround(uint32_t address) const {
    const Symbol& function = *firmware_.FunctionAround(address);
    std::vector<uint32_t> addresses;
    for (uint32_t at = function.start; function.Holds(at); at += 2) {
      if (IsCode(at) && !IsPadding(*firmware_.LineAt(at))) addresses.push_back(at);
    }
    return addresses;
  }

  // Once all sure paths are followed, a computed jump may land on any instruction that has its
  // depth, and on the first that nothing has reached.
  bool ReachAnyLabel() {
    for (const bool unreached : {false, true}) {
      for (const auto& [where, state] : open_jumps_) {
        for (const uint32_t label : InstructionsAround(where.first)) {
          const auto seen = depths_.find(label);
          if (seen == depths_.end() ? !unreached : seen->second.count(where.second) == 0) continue;
          Reach(label, state, where.first);
          if (unreached && !pending_.empty()) return true;
        }
      }
      if (!pending_.empty()) return true;
    }
    return false;
  }

  struct Switch {
    MachineState state;
    std::map<uint32_t, uint32_t> waiting;  // Labels, by their place in the table.
    std::vector<uint32_t> taken = {};
  };

  Routines& routines_;
  const Firmware& firmware_;
  const uint32_t entry_;
  Routine routine_;
  std::map<uint32_t, Instruction> decoded_;
  std::map<Point, MachineState> states_;
  std::set<Point> pending_;
  std::map<uint32_t, std::set<int32_t>> depths_;  // At which each instruction was reached.
  std::map<std::tuple<uint32_t, int32_t, uint32_t>, Switch>
      switches_;  // By place, depth and table.
  std::set<uint32_t> table_starts_;
  std::map<std::pair<uint32_t, int32_t>, MachineState> open_jumps_;  // By place and depth.
  size_t followed_ = 0;
};

}  // namespace

const Routine& Routines::At(uint32_t entry) {
  const auto found = done_.find(entry);
  if (found != done_.end()) return found->second;
  in_progress_.insert(entry);
  Routine routine = Walk(*this, entry).Run();
  in_progress_.erase(entry);
  return done_[entry] = std::move(routine);
}

const Routine* Routines::IfAvailable(uint32_t entry) {
  const bool busy =
      in_progress_.count(entry) != 0 || in_progress_.size() >= kMostRoutinesInProgress;
  return busy && done_.count(entry) == 0 ? nullptr : &At(entry);
}

}  // namespace midge::host::stack
