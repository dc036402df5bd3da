// Tells AddressSanitizer which bytes may be touched. Without it, this is nothing.
#pragma once

#include <stddef.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define MIDGE_ASAN_LINKAGE
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) && !defined(MIDGE_ASAN_LINKAGE)
#define MIDGE_ASAN_LINKAGE
#endif
// A test may have the sanitizer though the library was built without it.
#if defined(__linux__) && defined(__GNUC__)
#undef MIDGE_ASAN_LINKAGE
#define MIDGE_ASAN_LINKAGE __attribute__((weak))
#endif

#if defined(MIDGE_ASAN_LINKAGE)
extern "C" {
MIDGE_ASAN_LINKAGE void __asan_poison_memory_region(void const volatile* start, size_t bytes);
MIDGE_ASAN_LINKAGE void __asan_unpoison_memory_region(void const volatile* start, size_t bytes);
}
#endif

namespace midge {

using PoisonFunction = void (*)(void const volatile* start, size_t bytes);

// Null without the sanitizer.
inline PoisonFunction Poisoner([[maybe_unused]] bool poisons) {
#if defined(MIDGE_ASAN_LINKAGE)
  return poisons ? __asan_poison_memory_region : __asan_unpoison_memory_region;
#else
  return nullptr;
#endif
}

}  // namespace midge
