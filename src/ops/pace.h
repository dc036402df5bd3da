// Estimates of what kernels take, from the cycle model. Budgets go by them, because many cores have
// no cycle counter.
#pragma once

#include "ops/target.h"

namespace midge {

// Quarters of a cycle for each multiply-accumulate.
enum class Pace : uint32_t {
  kHelium = 1,
  kHeliumDepthwise = 2,
  kHeliumWide = 4,
  kDspPacked = 4,
  kDspByThrees = 5,
  kDsp = 7,
  kDspWide = 10,
  kDspDepthwise = 20,
  kScalarPanels = 12,
  kScalar = 18,
  kScalarDepthwise = 22,
  kPortable = 48,
  kSoftFloat = 480,
};

// For outputs that each sum `depth` products.
constexpr uint32_t CyclesOf(uint32_t outputs, uint32_t depth, Pace pace) {
  constexpr uint32_t kFinishingProducts = 12;
  return outputs * (depth + kFinishingProducts) * static_cast<uint32_t>(pace) / 4;
}

// For a layer that is not plain int8. The cores with no DSP instructions mostly have no FPU either.
constexpr Pace WidePace(const Target& target, bool real) {
  return target.has_dsp() ? Pace::kDspWide : real ? Pace::kSoftFloat : Pace::kPortable;
}

// The kinds of work that a kernel does for each element.
enum class Effort : uint8_t {
  kLookUp,
  kBits,       // Signs and clamps.
  kFold,       // One integer into a running result.
  kInteger,    // Rescaling, and casts.
  kTunedPair,  // Two quantised inputs into one, by a tuned kernel.
  kPair,       // The same by a portable one.
  kProduct,    // One or two float multiplications.
  kQuotient,   // Float divisions, roots and roundings.
  kShare,      // A softmax of bytes.
  kCurve,      // Float exponentials and the like.
};

// As locals, these would be copied by the C library's memcpy, which may make unaligned accesses.
inline constexpr uint16_t kEffortWithDsp[] = {6, 10, 24, 64, 24, 96, 14, 64, 160, 110};
inline constexpr uint16_t kEffortWithoutDsp[] = {8, 16, 32, 128, 80, 220, 180, 450, 800, 3000};

constexpr uint32_t CyclesOf(const Target& target, Effort effort) {
  const auto index = static_cast<uint32_t>(effort);
  return target.has_dsp() ? kEffortWithDsp[index] : kEffortWithoutDsp[index];
}

}  // namespace midge
