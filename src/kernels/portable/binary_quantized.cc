#include "kernels/portable/binary_quantized.h"

#include "kernels/portable/broadcast.h"
#include "kernels/portable/fixed_math.h"

namespace midge::portable {
namespace {

using Params = QuantizedBinaryParams;
// Takes and gives values less their zero points. One copy serves every type.
using Function = int32_t (*)(const Params&, int32_t, int32_t);

MIDGE_NOINLINE int32_t Scaled(int32_t value, const Scale& scale) {
  return Requantize(value, scale);
}

MIDGE_INLINE int32_t AlignedSum(const Params& params, int32_t a, int32_t b) {
  const int32_t first = Scaled(WrappingShiftLeft(a, params.headroom), params.input_scales[0]);
  const int32_t second = Scaled(WrappingShiftLeft(b, params.headroom), params.input_scales[1]);
  return WrappingAdd(first, second * params.second_sign);
}

int32_t Sum(const Params& params, int32_t a, int32_t b) {
  return Scaled(AlignedSum(params, a, b), params.output_scale);
}

int32_t SquaredSum(const Params& params, int32_t a, int32_t b) {
  const int32_t sum = AlignedSum(params, a, b);
  return Scaled(WrappingMul(sum, sum), params.output_scale);
}

int32_t Product(const Params& params, int32_t a, int32_t b) {
  return Scaled(WrappingMul(a, b), params.output_scale);
}

int32_t Prelu(const Params& params, int32_t x, int32_t alpha) {
  return x >= 0 ? Scaled(x, params.input_scales[0]) : Product(params, x, alpha);
}

int32_t Quotient(const Params& params, int32_t a, int32_t b) {
  if (b < 0) a = -a, b = -b;
  const auto divisor = static_cast<uint32_t>(b);
  const int32_t room = LeadingZeros(static_cast<uint32_t>(a < 0 ? ~a : a) << 1 | 1);
  const int32_t ratio = MultiplyQ31(WrappingShiftLeft(a, room), ReciprocalOfMantissa(divisor));
  const int32_t product = MultiplyQ31(ratio, params.output_scale.multiplier);
  const int32_t bits = room + 31 - LeadingZeros(divisor) - params.output_scale.shift;
  // Past either end, the quotient saturates or is below one half.
  if (bits < 0) return product;
  return bits > 31 ? 0 : RoundingShiftRight(product, bits);
}

template <typename T, typename Second>
MIDGE_NOINLINE Outcome Apply(Call& call, const Row& row, Function function) {
  const auto& params = call.params<Params>();
  const auto* a = static_cast<const T*>(row.first);
  const auto* b = static_cast<const Second*>(row.second);
  auto* output = static_cast<T*>(row.output);
  const T* const end = output + row.count;
  do {
    const int32_t result =
        function(params, *a++ - params.zero_points[0], *b++ - params.zero_points[1]);
    *output++ = static_cast<T>(
        Clamp<int32_t>(WrappingAdd(result, params.output_zero_point), params.min, params.max));
  } while (output != end);
  return Outcome::kDone;
}

template <Function kFunction, typename T, typename Second>
Outcome ApplyToRow(Call& call, const Row& row) {
  return Apply<T, Second>(call, row, kFunction);
}

template <Function kFunction, typename T, typename Second = T>
MIDGE_INLINE Outcome Run(Call& call) {
  return Broadcast(call, ApplyToRow<kFunction, T, Second>, sizeof(Params));
}

template <typename T>
Outcome DivideRow(Call& call, const Row& row) {
  const int32_t zero = call.params<Params>().zero_points[1];
  for (uint32_t index = 0; index < row.count; ++index) {
    if (static_cast<const T*>(row.second)[index] == zero) return Outcome::kDivisionByZero;
  }
  return Apply<T, T>(call, row, Quotient);
}

}  // namespace

Outcome AddInt8(Call& call) { return Run<Sum, int8_t>(call); }
Outcome AddUint8(Call& call) { return Run<Sum, uint8_t>(call); }
Outcome AddInt16(Call& call) { return Run<Sum, int16_t>(call); }
Outcome MulInt8(Call& call) { return Run<Product, int8_t>(call); }
Outcome MulUint8(Call& call) { return Run<Product, uint8_t>(call); }
Outcome MulInt16(Call& call) { return Run<Product, int16_t>(call); }
Outcome DivInt8(Call& call) { return Broadcast(call, DivideRow<int8_t>, sizeof(Params)); }
Outcome DivUint8(Call& call) { return Broadcast(call, DivideRow<uint8_t>, sizeof(Params)); }
Outcome SquaredDifferenceInt8(Call& call) { return Run<SquaredSum, int8_t>(call); }
Outcome SquaredDifferenceInt16(Call& call) { return Run<SquaredSum, int16_t>(call); }
Outcome PreluInt8(Call& call) { return Run<Prelu, int8_t>(call); }
Outcome PreluUint8(Call& call) { return Run<Prelu, uint8_t>(call); }
Outcome PreluInt16(Call& call) { return Run<Prelu, int16_t, int8_t>(call); }

}  // namespace midge::portable
