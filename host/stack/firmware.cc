#include "stack/firmware.h"

#include <elf.h>

#include <cstring>

#include "stack/scan.h"
#include "support/failure.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"
#include "target/targets.h"

namespace midge::host::stack {
namespace {

constexpr int kObjdumpSeconds = 300;

const Symbol* Around(const std::map<uint32_t, Symbol>& symbols, uint32_t address) {
  // Library routines with several entries lie one inside another.
  constexpr int kMostNested = 8;
  auto at = symbols.upper_bound(address);
  for (int tries = 0; tries < kMostNested && at != symbols.begin(); ++tries) {
    if ((--at)->second.Holds(address)) return &at->second;
  }
  return nullptr;
}

void AddSymbol(std::map<uint32_t, Symbol>& symbols, uint32_t start, uint32_t bytes,
               std::string_view name, bool weak) {
  Symbol& symbol = symbols[start];
  symbol.start = start;
  symbol.end = std::max(symbol.end, start + bytes);
  symbol.sized = symbol.end != start;
  symbol.names.insert(weak ? symbol.names.end() : symbol.names.begin(), Name(name));
}

// RISC-V's objdump leaves CSR instructions undecoded where the file's attributes lack Zicsr, as
// they do if only inline assembly uses it. Each can write its destination register and no other.
void NameSystemInstruction(Line& line, uint32_t word) {
  constexpr uint32_t kSystem = 0x73, kFence = 0x0F;
  static const std::vector<std::string> registers = [] {
    std::vector<std::string> names;
    names.reserve(32);
    for (int reg = 0; reg < 32; ++reg) names.push_back(fmt::format("x{}", reg));
    return names;
  }();
  const uint32_t opcode = word & 0x7F, function = word >> 12 & 7;
  if (!IsOneOf(line.mnemonic, {".4byte", ".insn"})) return;
  if (opcode != kFence && (opcode != kSystem || function == 0)) return;
  line.mnemonic = "csr";
  line.operands = registers[word >> 7 & 31];
}

}  // namespace

bool Symbol::Matches(const std::string& pattern) const {
  return std::any_of(names.begin(), names.end(),
                     [&](const Name& alias) { return alias.Matches(pattern); });
}

bool Symbol::MatchesAny(const std::vector<const char*>& patterns) const {
  return std::any_of(patterns.begin(), patterns.end(),
                     [&](const char* pattern) { return Matches(pattern); });
}

Firmware::Firmware(const std::string& path, const std::string& objdump) : file_(ReadFile(path)) {
  ReadHeader(path);
  const std::string program =
      objdump.empty() ? FindTool(FindPlatform(arm_ ? "cortex-m4" : "rv32imc"), "objdump")
                      : FindUsersProgram(objdump);
  // A copy, because the file may be a pipe, or change meanwhile.
  const ScratchFolder folder;
  const std::string copy = folder.Write("firmware.elf", file_);
  const auto dump = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {program, copy});
    const Completion completion = Execute({arguments, "", kObjdumpSeconds});
    if (completion.status != 0) {
      const std::string_view output = completion.output;
      Fail("{} cannot read {}, which may be damaged or cut short; link it again. It says: {}",
           program, path, Printable(Trimmed(output.substr(0, output.find('\n')))));
    }
    return completion.output;
  };

  ReadSections(dump({"--section-headers", "--wide"}));
  ReadSymbols(dump({"--syms", "--demangle"}));
  if (functions_.empty()) {
    Fail("{} has no functions' symbols. Pass the file that the linker wrote, before any strip.",
         path);
  }
  // Every earlier Cortex-M's instructions are among Armv8.1-M's, and objdump needs the name to
  // know Helium's.
  disassembly_ = arm_ ? dump({"-dz", "-M", "reg-names-raw", "-m", "armv8.1-m.main"})
                      : dump({"-dz", "-M", "no-aliases,numeric"});
  ReadLines();
  if (lines_.empty()) Fail("{} holds no code. Pass the firmware, not its debug file.", path);
}

void Firmware::ReadHeader(const std::string& path) {
  Elf32_Ehdr header;
  if (file_.size() < sizeof header || !StartsWith(file_, ELFMAG)) {
    Fail("{} is not an ELF file. Pass the file that the linker wrote, not a .bin, .hex or model.",
         path);
  }
  std::memcpy(&header, file_.data(), sizeof header);
  arm_ = header.e_machine == EM_ARM;
  if (header.e_ident[EI_CLASS] != ELFCLASS32 || header.e_ident[EI_DATA] != ELFDATA2LSB ||
      (!arm_ && header.e_machine != EM_RISCV)) {
    Fail("{} is for another processor. Pass a little-endian Cortex-M or RV32 firmware.", path);
  }
  if (header.e_type != ET_EXEC && header.e_type != ET_DYN) {
    Fail("{} is not linked, so its calls lead nowhere yet. Pass the linked firmware.", path);
  }
  entry_ = header.e_entry & ~1U;
}

void Firmware::ReadSections(std::string_view table) {
  while (!table.empty()) {
    std::string_view row = TakeUntil(table, '\n');
    if (!NumberIn(TakeWord(row))) continue;
    Section section;
    section.name = TakeWord(row);
    const auto bytes = NumberIn(TakeWord(row), 16), start = NumberIn(TakeWord(row), 16);
    TakeWord(row);
    const auto offset = NumberIn(TakeWord(row), 16);
    const auto is = [&](std::string_view flag) { return row.find(flag) != std::string::npos; };
    if (!bytes || !start || !offset || !is("ALLOC")) continue;
    section.start = *start;
    section.end = *start + *bytes;
    if (is("CONTENTS") && *offset <= file_.size()) {
      section.content = std::string_view(file_).substr(*offset, *bytes);
    }
    section.code = is("CODE");
    // Many linker scripts put the constructors' table in .text, which marks it as writable.
    section.constant = is("READONLY") || IsOneOf(section.name, {".text", "text", ".rodata"});
    sections_.push_back(section);
  }
}

void Firmware::ReadSymbols(std::string_view table) {
  // An address, seven flags, the section, a tab, the size and the name.
  constexpr size_t kFlags = 9, kWeak = kFlags + 1, kDebugging = kFlags + 5, kType = kFlags + 6;
  std::vector<std::pair<uint32_t, std::string_view>> labels;
  while (!table.empty()) {
    std::string_view row = TakeUntil(table, '\n');
    const std::string_view head = TakeUntil(row, '\t');
    const auto start = NumberIn(head.substr(0, kFlags - 1), 16),
               bytes = NumberIn(TakeWord(row), 16);
    if (head.size() <= kType || !start || !bytes || head[kDebugging] == 'd') continue;
    if (EndsWith(head, "*UND*")) continue;
    for (const std::string_view visibility : {".hidden ", ".protected ", ".internal "}) {
      if (StartsWith(row, visibility)) row.remove_prefix(visibility.size());
    }
    addresses_.emplace(row, *start);
    const Section* section = EndsWith(head, "*ABS*") ? nullptr : SectionAt(*start);
    if (head[kType] == 'F') {
      AddSymbol(functions_, *start & ~1U, *bytes, row, head[kWeak] == 'w');
    } else if (head[kType] == 'O' && *bytes != 0) {
      AddSymbol(objects_, *start, *bytes, row, false);
    } else if (section != nullptr && section->code && !StartsWith(row, "$") &&
               !StartsWith(row, ".L")) {
      labels.emplace_back(*start, row);
    }
  }
  // Assembly often gives a function no type and no size.
  for (const auto& [start, name] : labels) {
    const Symbol* around = FunctionAround(start);
    if (ObjectAround(start) == nullptr && (around == nullptr || !around->sized)) {
      AddSymbol(functions_, start, 0, name, true);
    }
  }
  for (auto at = functions_.begin(); at != functions_.end(); ++at) {
    const Section* section = SectionAt(at->first);
    if (at->second.sized || section == nullptr) continue;
    const auto next = std::next(at);
    at->second.end = next == functions_.end() ? section->end : std::min(section->end, next->first);
  }
}

void Firmware::ReadLines() {
  for (std::string_view rest = disassembly_; !rest.empty();) {
    std::string_view row = TakeUntil(rest, '\n');
    const std::string_view label = TakeUntil(row, '\t');
    if (!EndsWith(label, ":")) continue;
    const auto address = NumberIn(label.substr(0, label.size() - 1), 16);
    const std::string_view code = TakeUntil(row, '\t');
    const auto digits =
        static_cast<uint32_t>(code.size() - std::count(code.begin(), code.end(), ' '));
    if (!address || digits < 2) continue;
    const std::string_view mnemonic = TakeUntil(row, '\t');
    lines_.push_back({*address, digits / 2, mnemonic, row});
    if (!arm_) NameSystemInstruction(lines_.back(), NumberIn(code, 16).value_or(0));
  }
  const auto before = [](const Line& a, const Line& b) { return a.address < b.address; };
  if (!std::is_sorted(lines_.begin(), lines_.end(), before)) {
    std::stable_sort(lines_.begin(), lines_.end(), before);
  }
}

const Section* Firmware::SectionAt(uint32_t address) const {
  for (const Section& section : sections_) {
    if (section.Holds(address)) return &section;
  }
  return nullptr;
}

const Line* Firmware::LineAt(uint32_t address) const {
  const auto at = std::partition_point(lines_.begin(), lines_.end(),
                                       [&](const Line& line) { return line.address < address; });
  return at != lines_.end() && at->address == address ? &*at : nullptr;
}

const Symbol* Firmware::FunctionAround(uint32_t address) const {
  return Around(functions_, address);
}

const Symbol* Firmware::ObjectAround(uint32_t address) const { return Around(objects_, address); }

const Symbol* Firmware::FunctionAtPointer(uint32_t pointer) const {
  if (pointer == 0 || (pointer & 1) != (arm_ ? 1 : 0)) return nullptr;
  const auto found = functions_.find(pointer & ~1U);
  if (found == functions_.end()) return nullptr;
  // A linker script's label may mark data.
  const Line* line = LineAt(found->first);
  return line != nullptr && line->is_data() ? nullptr : &found->second;
}

std::optional<uint32_t> Firmware::AddressOf(const std::string& symbol) const {
  const auto found = addresses_.find(symbol);
  return found != addresses_.end() ? std::optional(found->second) : std::nullopt;
}

std::string Firmware::Describe(uint32_t address) const {
  const auto exact = functions_.find(address);
  if (exact != functions_.end()) return exact->second.name().bare;
  const Symbol* function = FunctionAround(address);
  if (function == nullptr) return fmt::format("{:#x}", address);
  return fmt::format("{}+{:#x}", function->name().bare, address - function->start);
}

std::optional<uint32_t> Firmware::Read(uint32_t address, uint32_t bytes) const {
  const Section* section = SectionAt(address);
  if (section == nullptr || size_t{address - section->start} + bytes > section->content.size()) {
    return std::nullopt;
  }
  uint32_t value = 0;
  std::memcpy(&value, section->content.data() + (address - section->start), bytes);
  return value;
}

bool Firmware::IsConstant(uint32_t address) const {
  const Section* section = SectionAt(address);
  return section != nullptr && section->constant;
}

}  // namespace midge::host::stack
