// Version 1 of the crash record, which the device writes and `midge fault` reads. Users store
// these, so a change needs a new version beside this one. All is little-endian.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "kernels/compiler.h"

namespace midge::crash {

inline constexpr uint32_t kLiveMagic = 'M' | 'G' << 8 | 'C' << 16 | 'L' << 24;
inline constexpr uint32_t kSealedMagic = 'M' | 'G' << 8 | 'C' << 16 | 'R' << 24;
inline constexpr uint16_t kVersion = 1;

// A printed line is "MGCR", its offset in bytes, and then this many words. Each number is a space
// and eight hex digits.
inline constexpr uint32_t kWordsInLine = 8;

enum class Core : uint8_t { kOther, kArmV6, kArmV7, kArmV8Base, kArmV8Main, kRiscV };

// How much of the Cpu is there. Each has all that those before it have.
enum class Saved : uint8_t { kNothing, kStatus, kFrame, kAllRegisters };

inline constexpr uint8_t kNote = 0xFF;

// A run's begin, pause or end and the like, with its latest step. Steps are no events.
struct Event {
  uint8_t moment;  // A midge_moment, or kNote with its value in `node`.
  uint8_t model;
  uint8_t code;  // A midge_code.
  uint8_t unused;
  uint16_t subgraph;
  uint16_t node;  // UINT16_MAX for none.
};

struct Span {
  uint32_t start;
  uint32_t bytes;
};

// As in midge_layout.
enum Part : uint8_t { kFile, kPlan, kState, kActivations, kFirstRegion, kPartCount = 8 };

struct ModelState {
  uint16_t subgraph;  // Of the latest step, as in an Event.
  uint16_t node;
  uint32_t step;
  uint32_t stack;    // An address in the frame of the invoke.
  uint32_t context;  // IPSR during the invoke; on RISC-V, mstatus.
  uint32_t hash;     // The Fingerprint of the whole words of parts[kFile].
  Span parts[kPartCount];
  uint32_t source_crc;
  uint32_t unused;
};

// Where Cpu::registers and Cpu::status hold what. On RISC-V the registers are x1 to x31.
enum ArmRegister : uint8_t { kR4 = 0, kR0 = 8, kR12 = 12, kLr, kPc, kXpsr };
enum ArmStatus : uint8_t { kCfsr, kHfsr, kDfsr, kMmfar, kBfar, kSfsr, kSfar };
enum RiscVStatus : uint8_t { kMcause, kMepc, kMtval, kMstatus };

struct Cpu {
  uint32_t stack;    // On Arm, the exception frame's address.
  uint32_t link;     // EXC_RETURN, or ra.
  uint32_t context;  // The handler's own IPSR.
  uint32_t status[7];
  uint32_t registers[31];
};

inline constexpr uint32_t kModelCount = 4, kEventCount = 16;

struct Record {
  uint32_t magic;
  uint16_t version;
  uint16_t bytes;
  Core core;
  uint8_t kernels;  // An Isa.
  Saved saved;
  uint8_t unused;
  // For each model, 1 while it is inside an invoke that is not paused.
  uint8_t running[kModelCount];
  uint32_t firmware_start;
  uint32_t firmware_end;
  uint32_t firmware_hash;
  uint32_t begin_address;  // Of midge_crash_begin.
  uint32_t boot_stack;
  uint32_t event_count;  // Of all so far. Each goes to its number modulo kEventCount.
  Cpu cpu;
  Event events[kEventCount];
  ModelState models[kModelCount];
  uint32_t crc;  // CRC-32 of all before it. A live record has none.
};
static_assert(sizeof(Record) == 704);

// Tells files apart at 2 cycles a byte, where a CRC with no table takes 60.
MIDGE_NOINLINE inline uint32_t Fingerprint(const uint32_t* at, const uint32_t* end) {
  uint32_t hash = 0;
  for (; at < end; ++at) hash = ((hash << 13 | hash >> 19) + *at + 1) * 0x9E3779B1;
  return hash;
}

}  // namespace midge::crash
