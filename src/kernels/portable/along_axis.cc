#include "kernels/portable/along_axis.h"

namespace midge::portable {
namespace {

// Gives the place of one line's extreme.
using FindExtreme = uint32_t (*)(const ArgExtremeParams& params, const void* input, uint32_t start);

template <typename Value>
uint32_t Find(const ArgExtremeParams& params, const void* input, uint32_t start) {
  const Value* line = static_cast<const Value*>(input) + start;
  Value best = line[0];
  uint32_t place = 0;
  for (uint32_t index = 1; index < params.lines.length; ++index) {
    const Value value = line[index * params.lines.inner];
    if (params.largest != 0 ? value > best : value < best) {
      best = value;
      place = index;
    }
  }
  return place;
}

MIDGE_NOINLINE Outcome ArgExtreme(const Call& call, FindExtreme find) {
  const auto& params = call.params<ArgExtremeParams>();
  for (uint32_t line = 0; line < params.lines.count; ++line) {
    const uint32_t place = find(params, call.operand<const uint8_t>(0), params.lines.StartOf(line));
    if (params.index_bytes == sizeof(int64_t)) {
      call.operand<int64_t>(1)[line] = place;
    } else {
      call.operand<int32_t>(1)[line] = static_cast<int32_t>(place);
    }
  }
  return Outcome::kDone;
}

// Each output is finish(start + the sum of widen(input) so far).
template <typename Value, typename Sum, typename Widen, typename Finish>
MIDGE_INLINE Outcome CumSum(const Call& call, Sum start, Widen widen, Finish finish) {
  const auto& params = call.params<CumSumParams>();
  const Lines& lines = params.lines;
  const auto* input = call.operand<const Value>(0);
  auto* output = call.operand<Value>(1);
  for (uint32_t line = 0; line < lines.count; ++line) {
    Sum sum = start;
    const uint32_t first = lines.StartOf(line);
    for (uint32_t turn = 0; turn < lines.length; ++turn) {
      const uint32_t index =
          first + (params.reverse != 0 ? lines.length - 1 - turn : turn) * lines.inner;
      const Sum before = sum;
      sum += widen(input[index]);
      output[index] = finish(params.exclusive != 0 ? before : sum);
    }
  }
  return Outcome::kDone;
}

template <typename T>
T Same(T value) {
  return value;
}

}  // namespace

Outcome ArgExtremeInt8(Call& call) { return ArgExtreme(call, Find<int8_t>); }
Outcome ArgExtremeUint8(Call& call) { return ArgExtreme(call, Find<uint8_t>); }
Outcome ArgExtremeInt16(Call& call) { return ArgExtreme(call, Find<int16_t>); }
Outcome ArgExtremeInt32(Call& call) { return ArgExtreme(call, Find<int32_t>); }
Outcome ArgExtremeFloat32(Call& call) { return ArgExtreme(call, Find<float>); }

Outcome CumSumInt8(Call& call) {
  const auto& params = call.params<CumSumInt8Params>();
  const auto widen = [&](int32_t value) {
    return static_cast<uint32_t>(value - params.input_zero_point) << kCumSumFractionBits;
  };
  // TFLM starts from the stored value 0, which is not the real 0 unless the zero point is.
  return CumSum<int8_t>(call, widen(0), widen, [&](uint32_t sum) {
    const int32_t scaled = Requantize(static_cast<int32_t>(sum), params.scale);
    return static_cast<int8_t>(
        Clamp<int32_t>(WrappingAdd(scaled, params.output_zero_point), INT8_MIN, INT8_MAX));
  });
}

Outcome CumSumInt32(Call& call) {
  return CumSum<uint32_t>(call, uint32_t{0}, Same<uint32_t>, Same<uint32_t>);
}

Outcome CumSumFloat32(Call& call) { return CumSum<float>(call, 0.0F, Same<float>, Same<float>); }

}  // namespace midge::portable
