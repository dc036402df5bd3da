// What an ELF file says of an address, by its own toolchain's objdump and addr2line.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stack/firmware.h"

namespace midge::host::fault {

struct SourceLine {
  std::string function;
  std::string place;  // "file:line", or empty with no debug information.
};

struct Extent : stack::Range {
  uint32_t bytes() const { return end - start; }

  std::string name;
};

class Firmware : public stack::Firmware {
 public:
  // An empty `objdump` means GNU's for the file's architecture. addr2line is sought beside it.
  Firmware(const std::string& path, const std::string& objdump);

  // What is loaded from the address to the end of its section; empty if nothing is.
  std::string_view ContentAt(uint32_t address) const;
  // The variable that holds the address, or else the nearest that ends at most `slack` before it.
  std::optional<Extent> VariableAt(uint32_t address, uint32_t slack = 0) const;

  // The innermost inlined function comes first. Empty outside the code.
  std::vector<SourceLine> SourceAt(uint32_t address) const;
  // Such as "ldrd r0, r1, [r3, #4]", with registers by number. Empty outside the code.
  std::string InstructionAt(uint32_t address) const;

 private:
  std::string path_;
  std::string addr2line_;
};

}  // namespace midge::host::fault
