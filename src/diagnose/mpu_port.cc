#include "diagnose/mpu_port.h"

#if MIDGE_CORTEX_M >= 7

namespace midge::mpu {
namespace {

using core::Register;

// Armv7-M's RASR is where Armv8-M has RLAR.
constexpr uintptr_t kType = 0xE000ED90, kControl = 0xE000ED94, kNumber = 0xE000ED98,
                    kRbar = 0xE000ED9C, kRasrOrRlar = 0xE000EDA0;
constexpr uint32_t kEnabled = 1;

enum Caching : uint8_t { kUncached, kWriteThrough, kWriteBack };

// As the default memory map has it.
Caching CachingAt(uint32_t address) {
  static constexpr Caching kByTopBits[] = {kWriteThrough, kWriteBack, kUncached, kWriteBack,
                                           kWriteThrough, kUncached,  kUncached, kUncached};
  return kByTopBits[address >> 29];
}

uint32_t Control() {
  uint32_t control;
  __asm__ volatile("mrs %0, control" : "=r"(control));
  return control;
}

// Selects the region, if it is someone else's and in use.
bool SelectForeign(uint32_t number, uint32_t own) {
  if (((PresentRegions() & ~own) >> number & 1) == 0) return false;
  Register(kNumber) = number;
  return (Register(kRasrOrRlar) & kEnabled) != 0;
}

}  // namespace

uint32_t PresentRegions() {
  const uint32_t count = Register(kType) >> 8 & 0xFF;
  return count >= 32 ? UINT32_MAX : (uint32_t{1} << count) - 1;
}

bool IsPrivileged() { return core::Context() != 0 || (Control() & 1) == 0; }

void Commit() {
  constexpr uint32_t kDefaultMapBehind = 4;
  if ((Register(kControl) & kEnabled) == 0) Register(kControl) = kEnabled | kDefaultMapBehind;
  core::Synchronise();
}

#if MIDGE_CORTEX_M == 8

// The attributes are an index into MAIR.
bool FindAttributes(Range range, uint32_t own, uint32_t& attributes) {
  constexpr uintptr_t kMair = 0xE000EDC0;
  static constexpr uint8_t kEncodings[] = {0x44, 0xAA, 0xFF};
  uint32_t indices_in_use = 0;
  for (uint32_t number = 0; number < 32; ++number) {
    if (!SelectForeign(number, own)) continue;
    const uint32_t rlar = Register(kRasrOrRlar);
    if ((Register(kRbar) & ~(kGrain - 1)) < range.end && (rlar | (kGrain - 1)) >= range.start) {
      return false;
    }
    indices_in_use |= uint32_t{1} << (rlar >> 1 & 7);
  }
  const uint32_t wanted = kEncodings[CachingAt(range.start)];
  const auto word = [](uint32_t index) -> volatile uint32_t& {
    return Register(kMair + (index & 4));
  };
  const auto entry = [&](uint32_t index) { return word(index) >> index % 4 * 8 & 0xFF; };
  for (attributes = 0; attributes < 8; ++attributes) {
    if (entry(attributes) == wanted) return true;
  }
  // MAIR is unknown after a reset, so a value means something only once the MPU is on.
  const bool on = (Register(kControl) & kEnabled) != 0;
  while (attributes-- != 0) {
    if ((indices_in_use >> attributes & 1) != 0 || (on && entry(attributes) != 0)) continue;
    word(attributes) = word(attributes) ^ (entry(attributes) ^ wanted) << attributes % 4 * 8;
    return true;
  }
  return false;
}

void SetRegion(uint32_t number, Range range, Access access, uint32_t attributes) {
  constexpr uint32_t kNeverExecute = 1, kReadOnly = 4;
  Register(kNumber) = number;
  Register(kRasrOrRlar) = 0;
  if (range.bytes() == 0) return;
  Register(kRbar) = range.start | kNeverExecute | (access == Access::kReadWrite ? 0 : kReadOnly);
  Register(kRasrOrRlar) = (range.end - kGrain) | attributes << 1 | kEnabled;
}

uint32_t SwapStackLimit(uint32_t limit) {
  uint32_t before;
  if ((Control() & 2) != 0) {
    __asm__ volatile("mrs %0, psplim\nmsr psplim, %1" : "=&r"(before) : "r"(limit));
  } else {
    __asm__ volatile("mrs %0, msplim\nmsr msplim, %1" : "=&r"(before) : "r"(limit));
  }
  return before;
}

#else

namespace {
constexpr uint32_t kAccessShift = 24, kAccessMask = 7 << kAccessShift;
}

// The attributes are RASR's fields AP, TEX, S, C and B, for reading and writing.
bool FindAttributes(Range range, uint32_t own, uint32_t& attributes) {
  constexpr uint32_t kTypeMask = 0x3F << 16, kPrivileged = 1 << kAccessShift;
  static constexpr uint8_t kEncodings[] = {0x08, 0x02, 0x0B};
  attributes = uint32_t{kEncodings[CachingAt(range.start)]} << 16 | kPrivileged;
  bool clear = true;
  for (uint32_t number = 0; number < 32; ++number) {
    if (!SelectForeign(number, own)) continue;
    const uint32_t rasr = Register(kRasrOrRlar);
    const Overlap overlap = OverlapOf(Register(kRbar), rasr, range);
    if (overlap == Overlap::kNone) continue;
    clear = overlap == Overlap::kAll && (own & ((uint32_t{1} << number) - 1)) == 0;
    attributes = rasr & (kTypeMask | kAccessMask);
  }
  return clear;
}

void SetRegion(uint32_t number, Range range, Access access, uint32_t attributes) {
  constexpr uint32_t kNeverExecute = 1 << 28, kReadOnly = 4 << kAccessShift;
  Register(kNumber) = number;
  Register(kRasrOrRlar) = 0;
  if (range.bytes() == 0) return;
  if (access == Access::kNone) attributes &= ~kAccessMask;
  if (access == Access::kRead) attributes |= kReadOnly;
  Register(kRbar) = range.start & (0 - (uint32_t{2} << (OrderOf(range) - 1)));
  Register(kRasrOrRlar) = attributes | kNeverExecute | ShapeOf(range) | kEnabled;
}

#endif

}  // namespace midge::mpu

#endif
