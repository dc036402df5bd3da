#include "fault/processor_fault.h"

#include <fmt/core.h>

#include "fault/thumb_access.h"
#include "stack/scan.h"
#include "support/text.h"

namespace midge::host::fault {
namespace {

using namespace crash;

// CFSR's bits.
enum Cfsr : uint32_t {
  kIaccviol = 1U << 0,
  kDaccviol = 1U << 1,
  kMunstkerr = 1U << 3,
  kMstkerr = 1U << 4,
  kMlsperr = 1U << 5,
  kMmarvalid = 1U << 7,
  kIbuserr = 1U << 8,
  kPreciserr = 1U << 9,
  kImpreciserr = 1U << 10,
  kUnstkerr = 1U << 11,
  kStkerr = 1U << 12,
  kLsperr = 1U << 13,
  kBfarvalid = 1U << 15,
  kUndefinstr = 1U << 16,
  kInvstate = 1U << 17,
  kInvpc = 1U << 18,
  kNocp = 1U << 19,
  kStkof = 1U << 20,
  kUnalignedBit = 1U << 24,
  kDivbyzero = 1U << 25,
};

constexpr std::string_view kCfsrNames =
    "IACCVIOL DACCVIOL - MUNSTKERR MSTKERR MLSPERR - MMARVALID IBUSERR PRECISERR IMPRECISERR "
    "UNSTKERR STKERR LSPERR - BFARVALID UNDEFINSTR INVSTATE INVPC NOCP STKOF - - - UNALIGNED "
    "DIVBYZERO";

constexpr uint32_t kVecttbl = 1U << 1, kDebugevt = 1U << 31, kSfarvalid = 1U << 6;
constexpr uint32_t kHardFault = 3, kSecureFault = 7;

// No stack is this deep, so a stack pointer further down did not get there by growing.
constexpr uint32_t kDeepestStack = 1U << 20;
// How far from the stack pointer a function's first accesses to its frame lie.
constexpr uint32_t kBelowStack = 256, kFrameBytes = 4096;

bool LiesOnAKnownStack(const Record& record, uint32_t sp) {
  bool known = record.boot_stack + kFrameBytes - sp < kDeepestStack;
  for (const ModelState& model : record.models) {
    known |= model.stack != 0 && model.stack - sp < kDeepestStack;
  }
  return known;
}

Cause OfBadStack(const Record& record, uint32_t sp) {
  return LiesOnAKnownStack(record, sp) ? Cause::kStackOverflow : Cause::kBrokenStack;
}

// `otherwise` is the cause if the address has no more to say.
Cause OfRefusedAccess(const Record& record, const ProcessorFault& fault, Cause otherwise,
                      uint32_t frame_bytes) {
  if (!fault.address) return otherwise;
  if (fault.sp && *fault.address + kBelowStack - *fault.sp < kBelowStack + frame_bytes) {
    return OfBadStack(record, *fault.sp);
  }
  return *fault.address < kNullBytes ? Cause::kNullPointer : otherwise;
}

Cause OfRefusedFetch(ProcessorFault& fault) {
  fault.address = fault.pc;
  return fault.pc && *fault.pc < kNullBytes ? Cause::kNullCall : Cause::kBadJump;
}

class ArmReader {
 public:
  ArmReader(const Record& record, const Firmware* code) : record_(record), cpu_(record.cpu) {
    constexpr uint32_t kThreadMode = 8, kProcessStack = 4;
    fault_.sp = cpu_.stack;
    fault_.context = (cpu_.link & kThreadMode) != 0 ? 0 : ProcessorFault::kSomeInterrupt;
    fault_.on_task_stack = (cpu_.link & kProcessStack) != 0;
    if (record.saved >= Saved::kFrame) ReadFrame();
    if (fault_.pc && code != nullptr) fault_.instruction = code->InstructionAt(*fault_.pc);
    access_ = AccessOf(fault_.instruction, registers_);
    const bool has_status = record.core == Core::kArmV7 || record.core == Core::kArmV8Main;
    if (cpu_.context < kHardFault || cpu_.context > kSecureFault) {
      fault_.cause = Cause::kInterrupted;
    } else {
      fault_.cause = has_status ? FromStatus() : FromInstruction();
    }
    ListRegisters(has_status);
  }

  const ProcessorFault& fault() const { return fault_; }

 private:
  static constexpr size_t kSp = 13;

  void ReadFrame() {
    constexpr uint32_t kNoFpuState = 0x10, kRealigned = 1U << 9, kExceptionNumber = 0x1FF;
    const uint32_t* saved = cpu_.registers;
    for (size_t i = 0; i < 4; ++i) registers_[i] = saved[kR0 + i];
    for (size_t i = 0; i < 8 && record_.saved == Saved::kAllRegisters; ++i) {
      registers_[4 + i] = saved[kR4 + i];
    }
    registers_[12] = saved[kR12];
    const uint32_t frame_bytes = (cpu_.link & kNoFpuState) != 0 ? 32 : 104;
    fault_.sp = cpu_.stack + frame_bytes + ((saved[kXpsr] & kRealigned) != 0 ? 4 : 0);
    fault_.pc = saved[kPc];
    fault_.return_address = saved[kLr] & ~1U;
    fault_.context = saved[kXpsr] & kExceptionNumber;
    registers_[kSp] = fault_.sp;
    registers_[14] = saved[kLr];
  }

  void UseAccess(std::optional<uint32_t> reported) {
    fault_.address = reported || !access_ ? reported : access_->address;
    if (access_) fault_.writes = access_->writes;
  }

  Cause OfData(Cause otherwise, uint32_t valid_bit, ArmStatus address) {
    const bool valid = (cpu_.status[kCfsr] & valid_bit) != 0;
    UseAccess(valid ? std::optional(cpu_.status[address]) : std::nullopt);
    // The core could stack its frame below sp, so only an access down there is the stack's.
    return OfRefusedAccess(record_, fault_, otherwise, 0);
  }

  Cause FromStatus() {
    const auto has = [&](uint32_t bits) { return (cpu_.status[kCfsr] & bits) != 0; };
    if (has(kStkof)) return Cause::kStackOverflow;
    if (has(kMstkerr | kStkerr | kMlsperr | kLsperr)) return OfBadStack(record_, cpu_.stack);
    if (has(kMunstkerr | kUnstkerr)) return Cause::kBrokenStack;
    if (has(kIaccviol | kIbuserr | kInvstate)) return OfRefusedFetch(fault_);
    if (has(kDaccviol)) return OfData(Cause::kProtected, kMmarvalid, kMmfar);
    if (has(kPreciserr)) return OfData(Cause::kWildPointer, kBfarvalid, kBfar);
    if (has(kImpreciserr)) return Cause::kImprecise;
    if (has(kUnalignedBit)) {
      UseAccess({});
      return Cause::kUnaligned;
    }
    if (has(kUndefinstr)) return Cause::kUndefined;
    if (has(kNocp)) return Cause::kFpuOff;
    if (has(kDivbyzero)) return Cause::kDivision;
    if (has(kInvpc)) return Cause::kBadReturn;
    if (cpu_.status[kSfsr] != 0) {
      if ((cpu_.status[kSfsr] & kSfarvalid) != 0) fault_.address = cpu_.status[kSfar];
      return fault_.pc && *fault_.pc < kNullBytes ? Cause::kNullCall : Cause::kSecurity;
    }
    if ((cpu_.status[kHfsr] & kVecttbl) != 0) return Cause::kVectorTable;
    return (cpu_.status[kHfsr] & kDebugevt) != 0 || StartsWith(fault_.instruction, "bkpt")
               ? Cause::kBreakpoint
               : Cause::kUnknown;
  }

  // Armv6-M has one fault for everything.
  Cause FromInstruction() {
    constexpr uint32_t kThumb = 1U << 24;
    if (!fault_.pc) return OfBadStack(record_, cpu_.stack);
    if ((cpu_.registers[kXpsr] & kThumb) == 0) return OfRefusedFetch(fault_);
    if (access_) {
      UseAccess({});
      if (fault_.address && *fault_.address % access_->alignment != 0) return Cause::kUnaligned;
      return OfRefusedAccess(record_, fault_, Cause::kWildPointer, 0);
    }
    if (StartsWith(fault_.instruction, "bkpt")) return Cause::kBreakpoint;
    return StartsWith(fault_.instruction, "udf") ? Cause::kUndefined : Cause::kUnknown;
  }

  void ListRegisters(bool has_status) {
    auto& list = fault_.registers;
    for (size_t i = 0; i < kSp; ++i) {
      if (registers_[i]) list.emplace_back(fmt::format("r{}", i), *registers_[i]);
    }
    list.emplace_back("sp", *fault_.sp);
    if (fault_.pc) {
      list.insert(
          list.end(),
          {{"lr", cpu_.registers[kLr]}, {"pc", *fault_.pc}, {"xPSR", cpu_.registers[kXpsr]}});
    }
    list.emplace_back("EXC_RETURN", cpu_.link);
    if (!has_status) return;
    const uint32_t* status = cpu_.status;
    list.insert(list.end(), {{"CFSR", status[kCfsr]},
                             {"HFSR", status[kHfsr]},
                             {"MMFAR", status[kMmfar]},
                             {"BFAR", status[kBfar]}});
    if (status[kSfsr] != 0)
      list.insert(list.end(), {{"SFSR", status[kSfsr]}, {"SFAR", status[kSfar]}});
    const std::vector<std::string> names = Split(kCfsrNames, " ");
    for (size_t bit = 0; bit < names.size(); ++bit) {
      if ((status[kCfsr] >> bit & 1) != 0 && names[bit] != "-") fault_.flags.push_back(names[bit]);
    }
  }

  const Record& record_;
  const Cpu& cpu_;
  ProcessorFault fault_;
  ArmRegisters registers_;
  std::optional<MemoryAccess> access_;
};

// Of a load or store such as "c.sw x10,-4(x8)", if the record has that register.
std::optional<uint32_t> RiscVAddressOf(std::string_view instruction, const Record& record) {
  const size_t comma = instruction.rfind(',');
  if (comma == std::string::npos || record.saved != Saved::kAllRegisters) return std::nullopt;
  std::string_view place = instruction.substr(comma + 1);
  const auto offset = stack::NumberIn(stack::TakeUntil(place, '('));
  if (!StartsWith(place, "x")) return std::nullopt;
  place.remove_prefix(1);
  const auto base = stack::NumberIn(stack::TakeUntil(place, ')'));
  if (!base || *base > std::size(record.cpu.registers)) return std::nullopt;
  return offset.value_or(0) + (*base == 0 ? 0 : record.cpu.registers[*base - 1]);
}

Cause RiscVCause(const Record& record, ProcessorFault& fault) {
  enum : uint32_t {
    kFetchMisaligned,
    kFetchRefused,
    kIllegal,
    kBreak,
    kLoadMisaligned,
    kLoadRefused,
    kStoreMisaligned,
    kStoreRefused
  };
  const uint32_t mcause = record.cpu.status[kMcause];
  if (mcause >> 31 != 0) return Cause::kInterrupted;
  // Cores with a CLIC keep other fields above the code.
  const uint32_t code = mcause & 0xFFF;
  if (code == kFetchMisaligned || code == kFetchRefused) return OfRefusedFetch(fault);
  if (code == kIllegal) return *fault.pc < kNullBytes ? OfRefusedFetch(fault) : Cause::kUndefined;
  if (code == kBreak) return Cause::kBreakpoint;
  if (code > kStoreRefused) return Cause::kUnknown;
  // A core need not fill mtval, and then leaves it at zero.
  const uint32_t mtval = record.cpu.status[kMtval];
  fault.address = mtval != 0 ? mtval : RiscVAddressOf(fault.instruction, record);
  fault.writes = code >= kStoreMisaligned;
  if (code == kLoadMisaligned || code == kStoreMisaligned) return Cause::kUnaligned;
  return OfRefusedAccess(record, fault, Cause::kWildPointer, kFrameBytes);
}

ProcessorFault ReadRiscV(const Record& record, const Firmware* code) {
  constexpr std::string_view kNames =
      "ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 t3 t4 t5 "
      "t6";
  const Cpu& cpu = record.cpu;
  ProcessorFault fault;
  fault.pc = cpu.status[kMepc];
  fault.return_address = cpu.link;
  fault.sp = cpu.stack;
  // The trap has moved MIE to MPIE.
  fault.context = cpu.status[kMstatus] >> 4 & 8;
  if (code != nullptr) fault.instruction = code->InstructionAt(*fault.pc);
  fault.cause = RiscVCause(record, fault);
  fault.registers = {{"mcause", cpu.status[kMcause]},
                     {"mepc", cpu.status[kMepc]},
                     {"mtval", cpu.status[kMtval]},
                     {"mstatus", cpu.status[kMstatus]},
                     {"ra", cpu.link},
                     {"sp", cpu.stack}};
  const std::vector<std::string> names = Split(kNames, " ");
  for (size_t i = 2; i < names.size() && record.saved == Saved::kAllRegisters; ++i) {
    fault.registers.emplace_back(names[i], cpu.registers[i]);
  }
  return fault;
}

}  // namespace

ProcessorFault ReadProcessorFault(const Record& record, const Firmware* code) {
  ProcessorFault fault;
  if (record.saved == Saved::kNothing) {
    fault.cause = record.magic == kLiveMagic ? Cause::kSnapshot : Cause::kReset;
  } else if ((record.cpu.stack == 0 && record.cpu.link == 0 && record.saved == Saved::kStatus) ||
             record.core == Core::kOther) {
    fault.cause = Cause::kRequested;
  } else {
    return record.core == Core::kRiscV ? ReadRiscV(record, code) : ArmReader(record, code).fault();
  }
  return fault;
}

}  // namespace midge::host::fault
