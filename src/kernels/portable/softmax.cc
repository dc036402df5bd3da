#include "kernels/portable/softmax.h"

#include "kernels/portable/elementary.h"
#include "kernels/portable/fixed_math.h"
#include "kernels/portable/float_math.h"
#include "kernels/portable/softmax_tables.h"

namespace midge::portable {
namespace {

// In Q5.26; past the radius, the least there is.
MIDGE_NOINLINE int32_t Exponent(const SoftmaxParams& params, uint32_t largest, uint32_t byte) {
  const uint32_t distance = largest - (byte ^ params.flip);
  if (distance > params.radius) return INT32_MIN;
  return Requantize(-static_cast<int32_t>(distance), params.scale);
}

int32_t Term(const SoftmaxParams& params, uint32_t largest, uint32_t byte) {
  return ExpOfNegative(Exponent(params, largest, byte), 26);
}

// With 19 fraction bits. TFLM's sum overflows at 4096; this one does not.
uint64_t SumOfTerms(const SoftmaxParams& params, uint32_t largest, const uint8_t* row) {
  uint64_t sum = 0;
  for (uint32_t index = 0; index < params.depth; ++index) {
    sum += (static_cast<uint32_t>(Term(params, largest, row[index])) + (1U << 11)) >> 12;
  }
  return sum;
}

template <typename T>
MIDGE_INLINE T Largest(const T* row, uint32_t depth) {
  T largest = row[0];
  const T* const end = row + depth;
  do {
    const T value = *row++;
    largest = largest < value ? value : largest;
  } while (row != end);
  return largest;
}

// `position` runs from 0 to 65535 over the table.
MIDGE_INLINE int32_t Interpolate(int32_t before, int32_t after, int32_t position) {
  return before + (((after - before) * (position & 127) + 64) >> 7);
}

MIDGE_INLINE int32_t ExpAt(int32_t position) {
  const int16_t* entry = &kExpTable.values[position >> 7];
  return Interpolate(entry[0], entry[1], position);
}

MIDGE_INLINE int32_t ReciprocalAt(int32_t position) {
  const auto index = static_cast<uint32_t>(position >> 7);
  return Interpolate(ReciprocalEntry(index), ReciprocalEntry(index + 1), position);
}

// Writes a row's exponentials, and returns their sum.
MIDGE_NOINLINE uint32_t WriteTerms(const SoftmaxParams& params, const int16_t* input,
                                   int16_t* output) {
  const int32_t largest = Largest(input, params.depth);
  const int32_t multiplier = params.scale.multiplier;
  const int32_t left = Max<int32_t>(params.scale.shift, 0);
  const int32_t right = left - params.scale.shift;
  const int16_t* const end = output + params.depth;
  uint32_t sum = 0;
  do {
    const int32_t product = MultiplyQ31(WrappingShiftLeft(*input++ - largest, left), multiplier);
    const int32_t position =
        WrappingAdd(right == 0 ? product : RoundingShiftRight(product, right), 65535);
    const int32_t term = ExpAt(Clamp<int32_t>(position, 0, 65535));
    *output++ = static_cast<int16_t>(term);
    sum = Min<uint32_t>(sum + static_cast<uint32_t>(term), INT32_MAX);
  } while (output != end);
  return sum;
}

}  // namespace

uint32_t LargestByte(const SoftmaxParams& params, const uint8_t* row) {
  const uint32_t flip = params.flip;
  const uint8_t* const end = row + params.depth;
  uint32_t largest = 0;
  do {
    largest = Max<uint32_t>(largest, *row++ ^ flip);
  } while (row != end);
  return largest;
}

Scale ShareOf(const SoftmaxParams& params, uint64_t sum) {
  int32_t bits = 12 + 31 - params.output_bits;
  for (; sum > UINT32_MAX; sum >>= 1) ++bits;
  bits -= LeadingZeros(static_cast<uint32_t>(sum));
  if (bits > 31) return {0, -1};
  return {ReciprocalOfMantissa(static_cast<uint32_t>(sum)), -bits};
}

Outcome SoftmaxBytes(Call& call) {
  const auto& params = call.params<SoftmaxParams>();
  const uint32_t first = call.begin * params.depth;
  const auto* input = call.operand<const uint8_t>(0) + first;
  auto* output = call.operand<uint8_t>(1) + first * (params.output_bits / 8U);
  for (uint32_t row = call.begin; row < call.end; ++row, input += params.depth) {
    const uint32_t largest = LargestByte(params, input);
    const Scale share = ShareOf(params, SumOfTerms(params, largest, input));
    for (uint32_t index = 0; index < params.depth; ++index) {
      const int32_t product = MultiplyQ31(Term(params, largest, input[index]), share.multiplier);
      int32_t steps =
          Min<int32_t>(RoundingShiftRight(product, -share.shift), (1 << params.output_bits) - 1);
      if (params.output_bits == 16) {
        *output++ = static_cast<uint8_t>(steps);
        steps >>= 8;
      }
      *output++ = static_cast<uint8_t>(steps ^ params.flip);
    }
  }
  return Outcome::kDone;
}

Outcome LogSoftmaxBytes(Call& call) {
  constexpr int32_t kLogOfTwo = Q31(0.6931471805599453 / 32);
  const auto& params = call.params<SoftmaxParams>();
  const uint32_t first = call.begin * params.depth;
  const auto* input = call.operand<const uint8_t>(0) + first;
  auto* output = call.operand<uint8_t>(1) + first;
  for (uint32_t row = call.begin; row < call.end; ++row, input += params.depth) {
    const uint32_t largest = LargestByte(params, input);
    uint64_t sum = SumOfTerms(params, largest, input);
    int32_t log = 0;
    for (; sum > INT32_MAX; sum >>= 1) log += kLogOfTwo;
    log += LogOfAtLeastOne(static_cast<int32_t>(sum));
    for (uint32_t index = 0; index < params.depth; ++index) {
      // The output runs from -255 / 16 to 0.
      const int32_t exponent =
          Max<int32_t>(Exponent(params, largest, input[index]), log - (255 << 22));
      const int32_t steps = Min<int32_t>(RoundingShiftRight(exponent - log, 22), 0);
      *output++ = static_cast<uint8_t>((255 + steps) ^ params.flip);
    }
  }
  return Outcome::kDone;
}

Outcome SoftmaxInt16(Call& call) {
  const auto& params = call.params<SoftmaxParams>();
  const auto* input = call.operand<const int16_t>(0) + call.begin * params.depth;
  auto* output = call.operand<int16_t>(1) + call.begin * params.depth;
  for (uint32_t row = call.end - call.begin; row != 0; --row, input += params.depth) {
    const uint32_t sum = WriteTerms(params, input, output);
    const int32_t zeros = LeadingZeros(sum);
    const auto mantissa = static_cast<int32_t>(((sum << (zeros - 1)) + (1 << 13)) >> 14);
    const int32_t reciprocal = ReciprocalAt(Min<int32_t>(mantissa - 65536, 65535));
    const int16_t* const end = output + params.depth;
    do {
      const int32_t share = (*output * reciprocal + (1 << (30 - zeros))) >> (31 - zeros);
      *output++ = static_cast<int16_t>(Min<int32_t>(share, INT16_MAX));
    } while (output != end);
  }
  return Outcome::kDone;
}

Outcome SoftmaxFloat32(Call& call) {
  const auto& params = call.params<FloatSoftmaxParams>();
  const auto* input = call.operand<const float>(0) + call.begin * params.depth;
  auto* output = call.operand<float>(1) + call.begin * params.depth;
  const float beta = params.beta;
  for (uint32_t row = call.end - call.begin; row != 0; --row) {
    const float largest = Largest(input, params.depth);
    const float* const end = output + params.depth;
    float sum = 0;
    float* term = output;
    do {
      *term = Exp((*input++ - largest) * beta);
      sum += *term++;
    } while (term != end);
    const float reciprocal = 1 / sum;
    do {
      *output++ *= reciprocal;
    } while (output != end);
  }
  return Outcome::kDone;
}

Outcome LogSoftmaxFloat32(Call& call) {
  const auto& params = call.params<FloatSoftmaxParams>();
  const auto* input = call.operand<const float>(0) + call.begin * params.depth;
  auto* output = call.operand<float>(1) + call.begin * params.depth;
  const uint32_t depth = params.depth;
  for (uint32_t row = call.begin; row < call.end; ++row, input += depth, output += depth) {
    const float largest = Largest(input, depth);
    float sum = 0;
    for (uint32_t index = 0; index < depth; ++index) sum += Exp(input[index] - largest);
    const float log = Log(sum);
    for (uint32_t index = 0; index < depth; ++index) output[index] = input[index] - largest - log;
  }
  return Outcome::kDone;
}

}  // namespace midge::portable
