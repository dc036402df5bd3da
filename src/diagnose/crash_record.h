// What the monitor and the fault handler share.
#pragma once

#include "diagnose/core.h"
#include "diagnose/crash_format.h"
#include "midge/crash.h"

namespace midge::crash {

static_assert(sizeof midge_crash.record == sizeof(Record) && kModelCount == MIDGE_CRASH_MODELS);

// Makes the compiler address fields from this pointer, with short instructions.
template <typename T>
MIDGE_INLINE T& InRegister(T* pointer) {
#if defined(__GNUC__)
  __asm__("" : "+r"(pointer));
#endif
  return *pointer;
}

// Volatile, since a reset may come between any two writes.
MIDGE_INLINE volatile Record& TheRecord() {
  return InRegister(reinterpret_cast<volatile Record*>(midge_crash.record));
}

// Ends a live record: nothing changes it until midge_crash_begin.
void Seal(volatile Record& record);

}  // namespace midge::crash
