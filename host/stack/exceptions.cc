#include "stack/exceptions.h"

#include "stack/scan.h"
#include "support/text.h"

namespace midge::host::stack {
namespace {

constexpr size_t kWord = 4;

template <typename Test>
bool AnyLine(const Firmware& firmware, const Test& test) {
  return std::any_of(firmware.lines().begin(), firmware.lines().end(), test);
}

// On Arm, Helium shares the FPU's registers.
bool UsesFpu(const Firmware& firmware) {
  return AnyLine(firmware, [&](const Line& line) {
    return firmware.is_arm()
               ? StartsWith(line.mnemonic, "v")
               : StartsWith(line.mnemonic, "f") && !StartsWith(line.mnemonic, "fence");
  });
}

// The table starts with the stack's top and the reset handler.
std::optional<uint32_t> VectorTable(const Firmware& firmware) {
  constexpr uint32_t kAlignment = 64, kHardFault = 3 * kWord;
  for (const Section& section : firmware.sections()) {
    for (size_t offset = -section.start % kAlignment; offset < section.content.size();
         offset += kAlignment) {
      const uint32_t at = section.start + static_cast<uint32_t>(offset);
      if (firmware.Read(at + kWord) == (firmware.entry() | 1) &&
          firmware.Read(at).value_or(1) % kWord == 0 &&
          firmware.FunctionAtPointer(firmware.Read(at + kHardFault).value_or(0)) != nullptr) {
        return at;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::map<uint32_t, uint32_t> VectorHandlers(const Firmware& firmware) {
  // Vendors keep checksums in the reserved system vectors.
  constexpr uint32_t kSystemVectors = 16, kMostVectors = 512;
  std::map<uint32_t, uint32_t> handlers;
  const auto table = firmware.is_arm() ? VectorTable(firmware) : std::nullopt;
  if (!table) return handlers;
  const Symbol* object = firmware.ObjectAround(*table);
  for (uint32_t index = 2; index < kMostVectors; ++index) {
    const uint32_t at = *table + index * kWord;
    if (!firmware.SectionAt(*table)->Holds(at) || (object != nullptr && !object->Holds(at))) break;
    const uint32_t word = firmware.Read(at).value_or(0);
    const Symbol* handler = firmware.FunctionAtPointer(word);
    if (handler == nullptr && word != 0 && index >= kSystemVectors && object == nullptr) break;
    if (handler != nullptr && handler->start != firmware.entry()) ++handlers[handler->start];
  }
  return handlers;
}

size_t ExceptionFrameBytes(const Firmware& firmware) {
  if (!firmware.is_arm()) return 0;
  // r0-r3, r12, lr, pc and xPSR; s0-s15, FPSCR and VPR; and a word to align the frame.
  return (8 + (UsesFpu(firmware) ? 18 : 0) + 1) * kWord;
}

size_t ContextBytes(const Firmware& firmware, Rtos rtos) {
  if (rtos == Rtos::kNone) return 0;
  const bool fpu = UsesFpu(firmware);
  if (!firmware.is_arm()) {
    const bool doubles = AnyLine(firmware, [](const Line& line) {
      return IsOneOf(line.mnemonic, {"fsd", "c.fsd", "c.fsdsp"});
    });
    // FreeRTOS's whole context. Zephyr's exception frame is smaller.
    return 31 * kWord + (fpu ? 33 * kWord * (doubles ? 2 : 1) : 0);
  }
  // Zephyr saves the other registers in the thread's struct.
  if (rtos == Rtos::kZephyr) return 0;
  // r4-r11 and lr; on Armv8-M the stack's limit and the secure context; and s16-s31.
  const bool has_limit = AnyLine(firmware, [](const Line& line) {
    return line.mnemonic == "msr" && StartsWith(line.operands, "PSPLIM");
  });
  return (9 + (has_limit ? 2 : 0) + (fpu ? 16 : 0)) * kWord;
}

}  // namespace midge::host::stack
