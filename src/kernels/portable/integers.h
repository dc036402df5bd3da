// Integer elements whose type is known only at run time. Rare operators use these, so that one
// loop serves every type.
#pragma once

#include <stdint.h>

namespace midge::portable {

enum class Integer : uint8_t { kBool, kInt8, kUint8, kInt16, kUint16, kInt32, kUint32, kInt64 };

int64_t LoadInteger(const void* elements, uint32_t index, Integer type);

// Keeps the low bits; for bool, whether the value is not 0.
void StoreInteger(void* elements, uint32_t index, Integer type, int64_t value);

}  // namespace midge::portable
