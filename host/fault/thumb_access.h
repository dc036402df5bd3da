// The memory that a Thumb instruction reads or writes. Arm cores do not report the address of an
// unaligned access, and Armv6-M reports none at all.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace midge::host::fault {

struct MemoryAccess {
  bool writes = false;
  uint32_t alignment = 1;
  std::optional<uint32_t> address;  // The lowest, if the registers that make it are known.
};

using ArmRegisters = std::array<std::optional<uint32_t>, 16>;

// `instruction` is as Firmware::InstructionAt gives it. Nothing unless it is a load or a store.
std::optional<MemoryAccess> AccessOf(const std::string& instruction, const ArmRegisters& registers);

}  // namespace midge::host::fault
