// A static model of what instructions cost on a core. docs/performance.md lists the prices.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum { kCountOnly, kCortexM0Plus, kCortexM4, kCortexM55 } Core;
typedef enum { kOther, kAlu, kLoad, kStore, kIfThen, kLoopEnd } Kind;
typedef enum { kNoUnit, kMemoryUnit, kVectorIntegerUnit, kVectorMultiplyUnit, kUnitCount } Unit;

// In a register set, bits 0 to 15 are r0 to r15 and bits 16 to 23 are q0 to q7.
typedef uint32_t RegisterSet;

typedef struct {
  uint32_t pc, size;
  Kind kind;
  unsigned cost;  // Before pairing, stalls and refills.
  RegisterSet written, named, address;
  bool illegal;  // The modelled core lacks it, though the emulated one runs it.
  // For Cortex-M55: the unit it holds, for how long, and whether its result comes a cycle late.
  Unit unit;
  unsigned hold;
  bool late;
} Instruction;

typedef struct {
  uint64_t now;
  uint64_t unit_free_at[kUnitCount];
} Pipeline;

// Fills in all but pc and size, from objdump's text with raw register names.
void Classify(Core core, const char* text, Instruction* instruction);

// Moves time on until the instruction after `current` could issue. `previous` is all zeros at the
// start of a region.
void Advance(Core core, const Instruction* previous, const Instruction* current,
             Pipeline* pipeline);

unsigned MisalignmentPenalty(Core core, uint64_t address, unsigned size);
