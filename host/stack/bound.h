// The most stack that a firmware can use, proved from its disassembly. See docs/stack.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace midge::host {

// What the user knows and the code does not show. Each name may be a shell pattern.
struct StackHints {
  // A function, and one that it may call through a pointer; or none, if the second is empty.
  std::vector<std::pair<std::string, std::string>> calls;
  // A function, and how many calls of it can be under way at once.
  std::vector<std::pair<std::string, uint32_t>> recursions;
  // A function, and the bytes that it needs with all that it calls.
  std::vector<std::pair<std::string, uint32_t>> assumptions;
};

enum class Rtos { kNone, kFreeRtos, kZephyr };

struct StackQuery {
  std::vector<std::string> roots;  // Empty for the entry point.
  StackHints hints;
  // Handlers, each with its priority if that is known. Those of one priority cannot nest. For the
  // entry point, the default is all in the vector table that return.
  std::vector<std::pair<std::string, std::optional<uint32_t>>> interrupts;
  Rtos rtos = Rtos::kNone;
  std::optional<uint32_t> context_bytes;  // In place of what is known of the RTOS.
  std::vector<std::string> usage_paths;   // .su files, or folders that hold them.
  std::string objdump;
  bool any_model = false;  // Not only the .tflite files that lie in the firmware.
};

struct ChainLink {
  std::string function;
  size_t bytes;  // Its own, at the moment when it calls the next.
};

struct RootBound {
  std::string function;
  std::optional<size_t> bytes;
  std::vector<ChainLink> chain;  // The deepest. Empty if there is no bound.
};

struct Allocation {
  std::string function;  // Such as "malloc", "operator new" or "alloca".
  std::vector<std::string> chain;
  bool in_invoke;
};

struct FrameMismatch {
  std::string function;
  size_t disassembly_bytes;
  size_t compiler_bytes;
};

struct StackBound {
  std::optional<size_t> bytes;  // Of the deepest root, with all below. Empty if there are problems.
  // The same whatever model and arena set-up is given. The recommendation covers this.
  std::optional<size_t> any_model_bytes;
  size_t recommended_bytes = 0;
  std::vector<RootBound> roots;
  std::vector<RootBound> interrupts;
  size_t exception_frame_bytes = 0;  // What the core pushes for one interrupt.
  size_t interrupt_bytes = 0;        // The frames and handlers that can nest.
  size_t context_switch_bytes = 0;
  std::vector<std::string> problems;
  std::vector<std::string> notes;  // What the bound takes for granted, or leaves out.
  std::vector<Allocation> allocations;
  size_t frames_cross_checked = 0;
  std::vector<FrameMismatch> mismatches;
};

StackBound BoundStack(const std::string& elf_path, const StackQuery& query = {});

}  // namespace midge::host
