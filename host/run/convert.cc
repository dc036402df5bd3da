#include "run/convert.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "support/failure.h"

namespace midge::host {
namespace {

constexpr Dtype kFloat32 = {Dtype::kFloat, 4}, kInt32 = {Dtype::kInt, 4}, kInt64 = {Dtype::kInt, 8};

template <typename T>
T Load(const Array& array, size_t index) {
  T value;
  std::memcpy(&value, &array.data[index * sizeof value], sizeof value);
  return value;
}

// The value's low bytes, which on a little-endian host narrows an integer.
template <typename T>
void Append(std::string& bytes, T value, size_t size = sizeof(T)) {
  bytes.append(reinterpret_cast<const char*>(&value), size);
}

float FromHalf(uint16_t bits) {
  const int exponent = bits >> 10 & 0x1F, fraction = bits & 0x3FF;
  const float magnitude = exponent == 0x1F ? (fraction ? NAN : INFINITY)
                          : exponent == 0
                              ? std::ldexp(static_cast<float>(fraction), -24)
                              : std::ldexp(static_cast<float>(fraction | 0x400), exponent - 25);
  return bits & 0x8000 ? -magnitude : magnitude;
}

// Narrowed to float32 first, so that the result does not depend on the width it was saved in.
float RealAt(const Array& array, size_t index) {
  static_assert(std::numeric_limits<float>::is_iec559, "a large double must become infinity");
  if (array.dtype.size == 2) return FromHalf(Load<uint16_t>(array, index));
  if (array.dtype.size == 4) return Load<float>(array, index);
  return static_cast<float>(Load<double>(array, index));
}

bool IsQuantized(const PortFacts& input) {
  const bool integer = input.dtype.kind == Dtype::kInt || input.dtype.kind == Dtype::kUint;
  return integer && input.dtype.size <= 4 && input.scale > 0;
}

// As the QUANTIZE operator does: divide in float32, round halves away from zero, saturate.
int64_t Quantize(float real, const PortFacts& input) {
  const double span = std::ldexp(1.0, static_cast<int>(8 * input.dtype.size));
  const double least = input.dtype.kind == Dtype::kInt ? -span / 2 : 0;
  const double level = double{std::round(real / input.scale)} + input.zero_point;
  return static_cast<int64_t>(std::clamp(level, least, least + span - 1));
}

}  // namespace

std::string ConvertElements(Array array, const PortFacts& input, std::string_view file,
                            std::string_view label) {
  const size_t count = ElementCount(array.shape);
  const bool real = array.dtype.kind == Dtype::kFloat;
  std::string bytes;

  if (array.dtype == input.dtype) {
    bytes = std::move(array.data);
    if (input.dtype.kind == Dtype::kBool) {
      for (char& byte : bytes) byte = byte != 0 ? 1 : 0;
    }
  } else if (real && input.dtype == kFloat32) {
    for (size_t i = 0; i < count; ++i) Append(bytes, RealAt(array, i));
  } else if (real && IsQuantized(input)) {
    for (size_t i = 0; i < count; ++i) {
      const float value = RealAt(array, i);
      if (std::isnan(value)) {
        Fail("{} takes numbers to quantise, but element {} of {} is NaN.", label, i, file);
      }
      Append(bytes, Quantize(value, input), input.dtype.size);
    }
  } else if (array.dtype == kInt64 && input.dtype == kInt32) {
    for (size_t i = 0; i < count; ++i) {
      const auto value = Load<int64_t>(array, i);
      if (value != static_cast<int32_t>(value)) {
        Fail("{} takes int32, but element {} of {} is {}, which does not fit.", label, i, file,
             value);
      }
      Append(bytes, static_cast<int32_t>(value));
    }
  } else {
    Fail("{} takes {}{}, but {} holds {}. Convert it with astype().", label, input.dtype.Name(),
         IsQuantized(input) ? ", or real values as floats" : "", file, array.dtype.Name());
  }
  return bytes;
}

}  // namespace midge::host
