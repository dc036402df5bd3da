#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernels/compiler.h"

namespace midge::host {

// The tools that a family of cores shares. Flags are separated by spaces.
struct Architecture {
  std::string_view tool_prefix;
  std::string_view tool_packages;  // Debian's names.
  std::string_view c_library_flags;
  std::string_view objdump_flags;
  std::string_view startup_source;
  std::string_view emulator;
  std::string_view emulator_packages;
};

// A value of --target. To add one, add a row in targets.cc and a linker script in boards/.
struct Platform {
  std::string_view name;
  Isa isa;                           // As kernels/compiler.h chooses it under these flags.
  const Architecture* architecture;  // Null for the host.
  std::string_view compiler_flags;
  std::string_view board;  // QEMU's machine, and the linker script's name.
  std::string_view emulator_flags;
  std::string_view objdump_flags;
  bool has_cycle_model;

  bool emulated() const { return architecture != nullptr; }
};

// What every emulated board has room for, beside the code and the stack.
inline constexpr size_t kMaxEmulatedModelBytes = size_t{3} << 20;
inline constexpr size_t kMaxEmulatedArenaBytes = size_t{12} << 20;

// The host comes first.
const std::vector<Platform>& Platforms();
std::vector<std::string> PlatformNames();
const Platform& FindPlatform(std::string_view name);

// The kernels that kernels/compiler.h chooses when these flags follow the platform's own.
Isa IsaUnder(const Platform& platform, const std::vector<std::string>& more_flags);

// The path of "gcc", "objdump" or the like for an emulated platform.
std::string FindTool(const Platform& platform, std::string_view tool);

}  // namespace midge::host
