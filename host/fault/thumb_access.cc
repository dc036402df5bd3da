#include "fault/thumb_access.h"

#include <cstdlib>
#include <vector>

#include "support/text.h"

namespace midge::host::fault {
namespace {

constexpr size_t kSp = 13;

uint32_t NumberIn(const std::string& word) {
  return static_cast<uint32_t>(std::strtol(word.c_str() + 1, nullptr, 0));
}

// Of "r3" or "#-8".
std::optional<uint32_t> ValueOf(const std::string& word, const ArmRegisters& registers) {
  if (word[0] == '#') return NumberIn(word);
  if (word[0] == 'r' && NumberIn(word) < registers.size()) return registers[NumberIn(word)];
  return std::nullopt;
}

std::vector<std::string> Between(const std::string& text, char open, char close) {
  const size_t start = text.find(open);
  if (start == std::string::npos) return {};
  return Split(text.substr(start + 1, text.find(close, start) - start - 1), ", ");
}

// Of "{r4, r5}" or "{d8-d11}".
uint32_t BytesInList(const std::string& instruction) {
  uint32_t bytes = 0;
  for (const std::string& item : Between(instruction, '{', '}')) {
    const std::vector<std::string> ends = Split(item, "-");
    if (ends.empty()) continue;
    bytes += (NumberIn(ends.back()) - NumberIn(ends[0]) + 1) * (item[0] == 'd' ? 8 : 4);
  }
  return bytes;
}

// Of "[r3]", "[r3, #4]" or "[r3, r2, lsl #2]".
std::optional<uint32_t> IndexedAddress(const std::vector<std::string>& parts,
                                       const ArmRegisters& registers) {
  if (parts.empty()) return std::nullopt;
  const std::optional<uint32_t> base = ValueOf(parts[0], registers);
  const std::optional<uint32_t> offset = parts.size() > 1 ? ValueOf(parts[1], registers) : 0;
  if (!base || !offset) return std::nullopt;
  return *base + (*offset << (parts.size() > 3 ? NumberIn(parts[3]) % 32 : 0));
}

uint32_t AlignmentOf(std::string name) {
  name.erase(0, StartsWith(name, "v") ? 4 : 3);
  for (const std::string_view infix : {"ex", "s"}) {
    if (StartsWith(name, infix)) name.erase(0, infix.size());
  }
  // "hi" is a condition.
  return StartsWith(name, "b") ? 1 : StartsWith(name, "h") && !StartsWith(name, "hi") ? 2 : 4;
}

}  // namespace

std::optional<MemoryAccess> AccessOf(const std::string& instruction,
                                     const ArmRegisters& registers) {
  const std::vector<std::string> words = Split(instruction, " ,!");
  if (words.size() < 2) return std::nullopt;
  const std::string name = words[0].substr(StartsWith(words[0], "v") ? 1 : 0);
  const bool pushes = StartsWith(name, "push"), on_stack = pushes || StartsWith(name, "pop");
  if (!on_stack && !StartsWith(name, "ld") && !StartsWith(name, "st")) return std::nullopt;

  MemoryAccess access = {pushes || StartsWith(name, "st"), 4, {}};
  if (on_stack || name.substr(2, 1) == "m") {
    access.address = on_stack ? registers[kSp] : ValueOf(words[1], registers);
    const bool descends = pushes || name.find("db") != std::string::npos;
    if (access.address && descends) *access.address -= BytesInList(instruction);
  } else {
    access.alignment = AlignmentOf(words[0]);
    access.address = IndexedAddress(Between(instruction, '[', ']'), registers);
  }
  return access;
}

}  // namespace midge::host::fault
