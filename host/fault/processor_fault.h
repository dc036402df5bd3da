// What the processor's registers in a crash record say, in the same terms for every core.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "diagnose/crash_format.h"
#include "fault/firmware.h"

namespace midge::host::fault {

enum class Cause {
#define MIDGE_CAUSE(enumerator, name, sentence, advice) enumerator,
#include "fault/causes.def"
#undef MIDGE_CAUSE
};

// Below this, an address is a null pointer plus a small offset.
inline constexpr uint32_t kNullBytes = 256;

struct ProcessorFault {
  Cause cause = Cause::kUnknown;
  std::optional<uint32_t> pc;
  std::optional<uint32_t> return_address;
  std::optional<uint32_t> sp;
  std::optional<uint32_t> address;  // That was accessed or jumped to.
  std::optional<bool> writes;
  std::string instruction;

  // As ModelState::context, of the code that faulted. On Arm, kSomeInterrupt if the frame is lost.
  std::optional<uint32_t> context;
  static constexpr uint32_t kSomeInterrupt = 0x200;
  bool on_task_stack = false;

  std::vector<std::pair<std::string, uint32_t>> registers;
  std::vector<std::string> flags;  // The status bits that are set, by their names in Arm's manual.
};

// `code` is null if the ELF file is not the one that ran.
ProcessorFault ReadProcessorFault(const crash::Record& record, const Firmware* code);

}  // namespace midge::host::fault
