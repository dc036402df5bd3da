// A linked firmware as its toolchain's objdump shows it: memory, symbols and instructions.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stack/names.h"

namespace midge::host::stack {

struct Range {
  bool Holds(uint32_t address) const { return address - start < end - start; }

  uint32_t start = 0;
  uint32_t end = 0;
};

struct Section : Range {
  std::string name;
  std::string_view content;  // Empty if the file holds none.
  bool code = false;
  bool constant = false;
};

// A function or a piece of data.
struct Symbol : Range {
  const Name& name() const { return names.front(); }
  bool Matches(const std::string& pattern) const;
  bool MatchesAny(const std::vector<const char*>& patterns) const;

  std::vector<Name> names;
  bool sized = false;  // If not, it ends at the next symbol.
};

// One line of the disassembly.
struct Line {
  bool is_data() const { return mnemonic.empty() || mnemonic[0] == '.'; }

  uint32_t address;
  uint32_t bytes;
  std::string_view mnemonic;
  std::string_view operands;
};

class Firmware {
 public:
  // An empty `objdump` means the one that builds for --target.
  Firmware(const std::string& path, const std::string& objdump);
  Firmware(const Firmware&) = delete;
  Firmware& operator=(const Firmware&) = delete;

  bool is_arm() const { return arm_; }
  uint32_t entry() const { return entry_; }
  const std::vector<Section>& sections() const { return sections_; }
  const std::vector<Line>& lines() const { return lines_; }
  const std::map<uint32_t, Symbol>& functions() const { return functions_; }
  const std::map<uint32_t, Symbol>& objects() const { return objects_; }

  const Section* SectionAt(uint32_t address) const;
  const Line* LineAt(uint32_t address) const;
  const Symbol* FunctionAround(uint32_t address) const;
  const Symbol* ObjectAround(uint32_t address) const;
  // The function that a pointer of this value calls.
  const Symbol* FunctionAtPointer(uint32_t pointer) const;
  std::optional<uint32_t> AddressOf(const std::string& symbol) const;
  // "f", "f+0x12", or the bare address.
  std::string Describe(uint32_t address) const;

  // As the file has it, whether or not it can change.
  std::optional<uint32_t> Read(uint32_t address, uint32_t bytes = 4) const;
  bool IsConstant(uint32_t address) const;

 private:
  void ReadHeader(const std::string& path);
  void ReadSections(std::string_view table);
  void ReadSymbols(std::string_view table);
  void ReadLines();

  std::string file_;
  std::string disassembly_;
  bool arm_ = false;
  uint32_t entry_ = 0;
  std::vector<Section> sections_;
  std::vector<Line> lines_;
  std::map<uint32_t, Symbol> functions_;
  std::map<uint32_t, Symbol> objects_;
  std::map<std::string, uint32_t> addresses_;
};

}  // namespace midge::host::stack
