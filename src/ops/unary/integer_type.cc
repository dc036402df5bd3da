#include "ops/unary/integer_type.h"

namespace midge {

portable::Integer IntegerOf(Type type) {
  // In the order of portable::Integer.
  static constexpr Type kTypes[] = {Type::kBool,   Type::kInt8,  Type::kUint8, Type::kInt16,
                                    Type::kUint16, Type::kInt32, Type::kUint32};
  uint8_t index = 0;
  while (index < sizeof kTypes && kTypes[index] != type) ++index;
  return static_cast<portable::Integer>(index);
}

}  // namespace midge
