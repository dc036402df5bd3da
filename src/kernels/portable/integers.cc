#include "kernels/portable/integers.h"

#include "kernels/compiler.h"

namespace midge::portable {

// Neither is inlined: callers convert in place, so a load must not move past a store of another
// type.

MIDGE_NOINLINE int64_t LoadInteger(const void* elements, uint32_t index, Integer type) {
  switch (type) {
    case Integer::kBool:
      return static_cast<const uint8_t*>(elements)[index] != 0 ? 1 : 0;
    case Integer::kInt8:
      return static_cast<const int8_t*>(elements)[index];
    case Integer::kUint8:
      return static_cast<const uint8_t*>(elements)[index];
    case Integer::kInt16:
      return static_cast<const int16_t*>(elements)[index];
    case Integer::kUint16:
      return static_cast<const uint16_t*>(elements)[index];
    case Integer::kInt32:
      return static_cast<const int32_t*>(elements)[index];
    case Integer::kUint32:
      return static_cast<const uint32_t*>(elements)[index];
    default:
      return static_cast<const int64_t*>(elements)[index];
  }
}

MIDGE_NOINLINE void StoreInteger(void* elements, uint32_t index, Integer type, int64_t value) {
  if (type == Integer::kBool) value = value != 0 ? 1 : 0;
  if (type <= Integer::kUint8) {
    static_cast<uint8_t*>(elements)[index] = static_cast<uint8_t>(value);
  } else if (type <= Integer::kUint16) {
    static_cast<uint16_t*>(elements)[index] = static_cast<uint16_t>(value);
  } else if (type <= Integer::kUint32) {
    static_cast<uint32_t*>(elements)[index] = static_cast<uint32_t>(value);
  } else {
    static_cast<int64_t*>(elements)[index] = value;
  }
}

}  // namespace midge::portable
