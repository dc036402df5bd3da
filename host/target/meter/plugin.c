// A QEMU plugin that counts and prices the instructions between a firmware's calls of meter_begin()
// and meter_end(). It reads listing.txt, the firmware's disassembly, and writes a line
// "INSTRUCTIONS CYCLES" per region to regions.txt. Its one argument is core=NAME.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cycle_model.h"
#include "qemu_plugin.h"

#define EXPORTED __attribute__((visibility("default")))

typedef enum { kOrdinary, kBeginMarker, kEndMarker } Role;

typedef struct {
  Instruction instruction;
  Role role;  // Of the function that holds it.
} Entry;

static Core core;
static Entry* entries;
static size_t entry_count;
static FILE* regions;

static bool inside;
static uint64_t instruction_count;
static Pipeline pipeline;
static const Instruction kNone;
static const Instruction* previous = &kNone;

static void Die(const char* what, uint32_t pc) {
  fprintf(stderr, "%s at 0x%08" PRIx32 "\n", what, pc);
  fflush(NULL);
  _Exit(EXIT_FAILURE);
}

static void OnBeginMarker(unsigned cpu, void* data) {
  (void)cpu, (void)data;
  inside = true;
  instruction_count = 0;
  pipeline = (Pipeline){0};
  previous = &kNone;
}

static void OnEndMarker(unsigned cpu, void* data) {
  (void)cpu, (void)data;
  if (!inside) return;
  inside = false;
  // The call of meter_end() is not part of the region.
  fprintf(regions, "%" PRIu64 " %" PRIu64 "\n", instruction_count - 1,
          pipeline.now - previous->cost);
  fflush(regions);
}

static void OnInstruction(unsigned cpu, void* data) {
  const Instruction* current = data;
  (void)cpu;
  if (!inside) return;
  if (current->illegal) Die("an instruction that the core lacks ran", current->pc);
  ++instruction_count;
  if (core != kCountOnly) Advance(core, previous, current, &pipeline);
  previous = current;
}

static void OnAccess(unsigned cpu, uint32_t info, uint64_t address, void* data) {
  (void)cpu, (void)data;
  pipeline.now += MisalignmentPenalty(core, address, 1u << qemu_plugin_mem_size_shift(info));
}

static void OnUnlisted(unsigned cpu, void* pc) {
  (void)cpu;
  if (inside) Die("code that is not in the firmware ran", (uint32_t)(uintptr_t)pc);
}

static int ByAddress(const void* a, const void* b) {
  const uint32_t x = ((const Entry*)a)->instruction.pc, y = ((const Entry*)b)->instruction.pc;
  return (x > y) - (x < y);
}

static void OnTranslate(PluginId id, void* block) {
  (void)id;
  for (size_t k = 0; k < qemu_plugin_tb_n_insns(block); ++k) {
    void* handle = qemu_plugin_tb_get_insn(block, k);
    const Entry key = {.instruction.pc = (uint32_t)qemu_plugin_insn_vaddr(handle)};
    Entry* entry = bsearch(&key, entries, entry_count, sizeof key, ByAddress);
    if (!entry) {
      qemu_plugin_register_vcpu_insn_exec_cb(handle, OnUnlisted, kNoRegisterAccess,
                                             (void*)(uintptr_t)key.instruction.pc);
      continue;
    }
    qemu_plugin_register_vcpu_insn_exec_cb(handle,
                                           entry->role == kBeginMarker ? OnBeginMarker
                                           : entry->role == kEndMarker ? OnEndMarker
                                                                       : OnInstruction,
                                           kNoRegisterAccess, &entry->instruction);
    if (entry->instruction.kind == kLoad || entry->instruction.kind == kStore) {
      qemu_plugin_register_vcpu_mem_cb(handle, OnAccess, kNoRegisterAccess, kReadsAndWrites, NULL);
    }
  }
}

static void AddEntry(Role role, uint32_t pc, const char* encoding, char* text) {
  enum { kGrowth = 65536 };
  if (entry_count % kGrowth == 0) {
    Entry* grown = realloc(entries, (entry_count + kGrowth) * sizeof *entries);
    if (!grown) Die("the meter ran out of memory", pc);
    entries = grown;
  }
  unsigned digits = 0;
  for (; *encoding; ++encoding) digits += *encoding != ' ';
  for (char* tab; (tab = strchr(text, '\t'));) *tab = ' ';

  Entry* entry = &entries[entry_count++];
  *entry = (Entry){.instruction = {.pc = pc, .size = digits / 2}, .role = role};
  if (core != kCountOnly) Classify(core, text, &entry->instruction);
}

// objdump prints data as .word and the like. It prints .4byte or .insn for an instruction of an
// extension that the file does not declare, such as RISC-V's Zicsr.
static bool IsInstruction(const char* text) {
  return *text != '.' || strncmp(text, ".4byte", 6) == 0 || strncmp(text, ".insn", 5) == 0;
}

static void ReadListing(FILE* listing) {
  char line[4096], encoding[sizeof line], text[sizeof line];
  Role role = kOrdinary;
  uint32_t pc;
  while (fgets(line, sizeof line, listing)) {
    if (sscanf(line, "%" SCNx32 " <%[^>]>:", &pc, text) == 2) {
      role = strcmp(text, "meter_begin") == 0 ? kBeginMarker
             : strcmp(text, "meter_end") == 0 ? kEndMarker
                                              : kOrdinary;
    } else if (sscanf(line, " %" SCNx32 ":\t%[^\t]\t%[^\n]", &pc, encoding, text) == 3 &&
               IsInstruction(text)) {
      AddEntry(role, pc, encoding, text);
    }
  }
  qsort(entries, entry_count, sizeof *entries, ByAddress);
}

// `midge` defines this to the version that the installed QEMU asks for.
EXPORTED int qemu_plugin_version = PLUGIN_VERSION;

EXPORTED int qemu_plugin_install(PluginId id, const void* info, int argc, char** argv) {
  (void)info;
  const char* argument = argc > 0 ? argv[0] : "";
  core = strcmp(argument, "core=cortex-m0plus") == 0 ? kCortexM0Plus
         : strcmp(argument, "core=cortex-m4") == 0   ? kCortexM4
         : strcmp(argument, "core=cortex-m55") == 0  ? kCortexM55
                                                     : kCountOnly;
  FILE* listing = fopen("listing.txt", "r");
  if (!listing) return -1;
  ReadListing(listing);
  fclose(listing);
  regions = fopen("regions.txt", "w");
  if (!regions) return -1;
  qemu_plugin_register_vcpu_tb_trans_cb(id, OnTranslate);
  return 0;
}
