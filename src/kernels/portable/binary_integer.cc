#include "kernels/portable/binary_integer.h"

#include "kernels/fixed_point.h"
#include "kernels/portable/broadcast.h"
#include "kernels/portable/wide_math.h"
#include "kernels/small_build.h"

namespace midge::portable {
namespace {

template <typename Unsigned>
MIDGE_INLINE Unsigned Power(Unsigned base, Unsigned exponent) {
  Unsigned result = 1;
  for (; exponent != 0; exponent >>= 1, base *= base) {
    if ((exponent & 1) != 0) result *= base;
  }
  return result;
}

MIDGE_INLINE uint32_t Quotient(int32_t a, int32_t b) {
  // Negating instead keeps the least value over -1 from trapping.
  return b == -1 ? 0 - static_cast<uint32_t>(a) : static_cast<uint32_t>(a / b);
}

MIDGE_INLINE uint64_t NegateIf(bool negate, uint64_t value) { return negate ? 0 - value : value; }

MIDGE_INLINE uint64_t Quotient(int64_t a, int64_t b) {
  uint64_t rest = 0;
  return NegateIf((a ^ b) < 0, DivideLong(rest, NegateIf(a < 0, static_cast<uint64_t>(a)),
                                          NegateIf(b < 0, static_cast<uint64_t>(b))));
}

template <typename T, typename Unsigned>
MIDGE_INLINE Unsigned Divide(IntegerOperation operation, T a, T b) {
  Unsigned quotient = Quotient(a, b);
  Unsigned rest = static_cast<Unsigned>(a) - quotient * static_cast<Unsigned>(b);
  if (operation != IntegerOperation::kDiv && rest != 0 && (a ^ b) < 0) {
    quotient -= 1;
    rest += static_cast<Unsigned>(b);
  }
  return operation == IntegerOperation::kFloorMod ? rest : quotient;
}

// Replaces `a` by the result.
template <typename T, typename Unsigned>
MIDGE_INLINE Outcome Combine(IntegerBinaryParams params, T& a, T b) {
  const auto x = static_cast<Unsigned>(a);
  const auto y = static_cast<Unsigned>(b);
  switch (params.operation) {
    case IntegerOperation::kAdd:
      a = static_cast<T>(x + y);
      break;
    case IntegerOperation::kSub:
      a = static_cast<T>(x - y);
      break;
    case IntegerOperation::kMul:
      a = static_cast<T>(x * y);
      break;
    case IntegerOperation::kSquaredDifference:
      a = static_cast<T>((x - y) * (x - y));
      break;
    case IntegerOperation::kMaximum:
      a = Max(a, b);
      break;
    case IntegerOperation::kMinimum:
      a = Min(a, b);
      break;
    case IntegerOperation::kPow:
      if (b < 0) return Outcome::kOutOfDomain;
      a = static_cast<T>(Power(x, y));
      break;
    default:
      if (b == 0) return Outcome::kDivisionByZero;
      a = static_cast<T>(Divide<T, Unsigned>(params.operation, a, b));
  }
  if (params.min != INT8_MIN) a = Max<T>(a, params.min);
  if (params.max != INT8_MAX) a = Min<T>(a, params.max);
  return Outcome::kDone;
}

Outcome Int32Row(Call& call, const Row& row) {
  const auto params = call.params<IntegerBinaryParams>();
  for (uint32_t index = 0; index < row.count; ++index) {
    int32_t a = static_cast<const int32_t*>(row.first)[index];
    const int32_t b = static_cast<const int32_t*>(row.second)[index];
    const Outcome outcome = Combine<int32_t, uint32_t>(params, a, b);
    if (outcome != Outcome::kDone) return call.Fail(outcome, 0, b);
    static_cast<int32_t*>(row.output)[index] = a;
  }
  return Outcome::kDone;
}

Outcome AnyIntegerRow(Call& call, const Row& row) {
  const auto& params = call.params<IntegerBinaryParams>();
  for (uint32_t index = 0; index < row.count; ++index) {
    int64_t a = LoadInteger(row.first, index, params.type);
    const int64_t b = LoadInteger(row.second, index, params.type);
    const Outcome outcome = Combine<int64_t, uint64_t>(params, a, b);
    if (outcome != Outcome::kDone) {
      return call.Fail(outcome, 0, static_cast<int32_t>(Max<int64_t>(b, INT32_MIN)));
    }
    StoreInteger(row.output, index, params.type, a);
  }
  return Outcome::kDone;
}

template <typename T>
Outcome ExtremeRow(Call& call, const Row& row) {
  // Inverting the bits reverses the order.
  const int32_t flip =
      call.params<IntegerBinaryParams>().operation == IntegerOperation::kMaximum ? 0 : -1;
  const auto* a = static_cast<const T*>(row.first);
  const auto* b = static_cast<const T*>(row.second);
  auto* output = static_cast<T*>(row.output);
  const T* const end = output + row.count;
  do {
    *output++ = static_cast<T>(Max<int32_t>(*a++ ^ flip, *b++ ^ flip) ^ flip);
  } while (output != end);
  return Outcome::kDone;
}

MIDGE_INLINE Outcome Run(Call& call, RowFunction function) {
  return Broadcast(call, function, sizeof(IntegerBinaryParams));
}

}  // namespace

Outcome ArithmeticInt32(Call& call) { return Run(call, kSmallBuild ? AnyIntegerRow : Int32Row); }
Outcome ArithmeticAnyInteger(Call& call) { return Run(call, AnyIntegerRow); }
Outcome ExtremeInt8(Call& call) { return Run(call, ExtremeRow<int8_t>); }
Outcome ExtremeUint8(Call& call) { return Run(call, ExtremeRow<uint8_t>); }
Outcome ExtremeInt16(Call& call) { return Run(call, ExtremeRow<int16_t>); }

}  // namespace midge::portable
