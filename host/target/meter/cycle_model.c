#include "cycle_model.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Whether the text starts with one of the space-separated prefixes.
static bool Is(const char* text, const char* prefixes) {
  for (size_t n; (n = strcspn(prefixes, " ")); prefixes += n + (prefixes[n] == ' ')) {
    if (strncmp(text, prefixes, n) == 0) return true;
  }
  return false;
}

// The registers named before the first of the stop characters.
static RegisterSet Registers(const char* text, const char* stops) {
  RegisterSet set = 0;
  for (const char *at = text, *end = text + strcspn(text, stops); at < end; ++at) {
    if (at > text && isalnum(at[-1])) continue;
    if (*at == 'r' && isdigit(at[1])) set |= 1u << atoi(at + 1);
    if (*at == 'q' && isdigit(at[1])) set |= 0x10000u << atoi(at + 1);
  }
  return set;
}

static bool HasVectorRegister(RegisterSet set) { return set >> 16; }

// The words that a list such as {r4, r5} or {d8-d11} moves.
static unsigned ListWords(const char* operands) {
  const char* at = strchr(operands, '{');
  if (!at) return 1;
  const char* dash = strchr(at, '-');
  const unsigned width = at[1] == 'd' ? 2 : 1;
  unsigned count = dash ? atoi(dash + 2) - atoi(at + 2) + 1 : 1;
  for (; *at && *at != '}'; ++at) count += *at == ',';
  return count * width;
}

static void ClassifyVector(const char* op, Instruction* i) {
  i->hold = 2;
  if (Is(op, "vld vst")) {
    i->unit = kMemoryUnit;
    if (HasVectorRegister(i->address)) {  // A gather or scatter blocks for a cycle per lane.
      const char* type = strchr(op, '.');
      i->cost = i->hold = 128 / atoi(type + strcspn(type, "123456789"));
    }
  } else if (strstr(op, "mul") || strstr(op, "mla") || strstr(op, "mls") || strstr(op, ".f") ||
             Is(op, "vaddv vaddlv")) {
    i->unit = kVectorMultiplyUnit;
    i->late = true;
  } else {
    i->unit = kVectorIntegerUnit;
  }
}

static unsigned AluCost(Core core, const char* op, const Instruction* i) {
  if (core == kCortexM0Plus && i->size == 4) return Is(op, "bl") ? 2 : 3;
  if (Is(op, "sdiv udiv")) return 7;
  if (Is(op, "tbb tbh")) return 2;
  if (Is(op, "vdiv vsqrt")) return strstr(op, "f64") ? 29 : 14;
  if (core == kCortexM4 && Is(op, "vml vnml vfm vfnm")) return 3;
  if (core == kCortexM4 && Is(op, "vmov") && __builtin_popcount(i->named) == 2) return 2;
  if (core == kCortexM55 && Is(op, "vml vnml vfm vfnm vadd vsub vmul") && strstr(op, "f64")) {
    return 15;
  }
  return 1;
}

void Classify(Core core, const char* text, Instruction* i) {
  char op[32] = "";
  sscanf(text, "%31s", op);
  const char *operands = text + strlen(op), *bracket = strchr(operands, '[');
  const bool load = Is(op, "ld vld"), store = Is(op, "st vst");
  const bool multiple = Is(op, "ldm stm push pop vldm vstm vpush vpop");
  const bool writes = !store && !multiple && !Is(op, "cmp cmn tst teq cb bx blx vcmp");
  i->named = Registers(operands, "<@;");
  i->written = writes ? Registers(operands, ",<@;") : 0;
  i->address = (load || store) && bracket ? Registers(bracket, "]") : 0;
  i->cost = 1;

  if (core == kCortexM55 && HasVectorRegister(i->named) && !(Is(op, "vmov") && bracket)) {
    ClassifyVector(op, i);
  } else if (multiple || Is(op, "ldrd strd") || (Is(op, "vldr vstr") && strstr(operands, " d"))) {
    const unsigned words = multiple ? ListWords(operands) : 2;
    i->cost = core == kCortexM55 ? (words + 1) / 2 + multiple : 1 + words;
    i->unit = kMemoryUnit;
    i->hold = i->cost;
    i->late = load;
    if (core == kCortexM0Plus && Is(op, "pop") && strstr(operands, "r15")) ++i->cost;
  } else if (load || store) {
    const bool immediate_store = store && !Is(op, "v") && __builtin_popcount(i->address) == 1;
    i->kind = load ? kLoad : kStore;
    i->cost = core == kCortexM55 || (core == kCortexM4 && immediate_store) ? 1 : 2;
    i->unit = kMemoryUnit;
    i->hold = 1;
    i->late = load;
  } else if (Is(op, "it")) {
    i->kind = kIfThen;
  } else if (strcmp(op, "le") == 0 || strcmp(op, "letp") == 0) {
    i->kind = kLoopEnd;
    i->cost = 0;
  } else {
    i->kind = kAlu;
    i->cost = AluCost(core, op, i);
  }

  if (core == kCortexM0Plus) {
    i->illegal =
        i->size == 4 ? strcmp(op, "bl") != 0 && !Is(op, "mrs msr dmb dsb isb") : Is(op, "it cb");
  }
}

// A load or store pairs with a load before it, unless that load makes its address.
static unsigned CortexM4Cost(const Instruction* previous, const Instruction* current) {
  if (current->kind != kLoad && current->kind != kStore) return current->cost;
  const bool dependent = current->address & previous->written;
  if (previous->kind == kLoad && !dependent) return 1;
  return current->cost + (previous->kind == kAlu && dependent);
}

static void AdvanceCortexM55(const Instruction* previous, const Instruction* current,
                             Pipeline* pipeline) {
  uint64_t* unit_free_at = &pipeline->unit_free_at[current->unit];
  uint64_t issue = pipeline->now + (previous->late && (previous->written & current->named));
  if (current->unit != kNoUnit && issue < *unit_free_at) issue = *unit_free_at;
  *unit_free_at = issue + current->hold;
  pipeline->now = issue + current->cost;
}

void Advance(Core core, const Instruction* previous, const Instruction* current,
             Pipeline* pipeline) {
  const bool branched = previous->size != 0 && current->pc != previous->pc + previous->size;
  if (branched && previous->kind != kLoopEnd) pipeline->now += core == kCortexM0Plus ? 1 : 2;

  if (current->kind == kIfThen && previous->size == 2) return;  // Folded.
  if (core == kCortexM55) {
    AdvanceCortexM55(previous, current, pipeline);
  } else {
    pipeline->now += core == kCortexM4 ? CortexM4Cost(previous, current) : current->cost;
  }
}

unsigned MisalignmentPenalty(Core core, uint64_t address, unsigned size) {
  if (address % (size > 4 ? 4 : size) == 0) return 0;
  return core == kCortexM4 && size == 4 && address % 2 ? 2 : 1;
}
