#include "run/convert.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <limits>

#include "support/failure.h"

namespace midge::host {
namespace {

constexpr Dtype kFloat32 = {Dtype::kFloat, 4}, kInt32 = {Dtype::kInt, 4}, kInt64 = {Dtype::kInt, 8};

template <typename T>
T Load(std::string_view bytes, size_t index) {
  T value;
  std::memcpy(&value, &bytes[index * sizeof value], sizeof value);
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

double ValueAt(std::string_view bytes, Dtype dtype, size_t index) {
  if (dtype.kind == Dtype::kFloat) {
    if (dtype.size == 2) return FromHalf(Load<uint16_t>(bytes, index));
    return dtype.size == 4 ? Load<float>(bytes, index) : Load<double>(bytes, index);
  }
  uint64_t bits = 0;
  std::memcpy(&bits, &bytes[index * dtype.size], dtype.size);
  if (dtype.kind != Dtype::kInt) return static_cast<double>(bits);
  const uint64_t sign = uint64_t{1} << (8 * dtype.size - 1);
  return static_cast<double>(static_cast<int64_t>((bits ^ sign) - sign));
}

// Narrowed to float32 first, so that the result does not depend on the width it was saved in.
float RealAt(const Array& array, size_t index) {
  static_assert(std::numeric_limits<float>::is_iec559, "a large double must become infinity");
  return static_cast<float>(ValueAt(array.data, array.dtype, index));
}

// As the QUANTIZE operator does: divide in float32, round halves away from zero, saturate.
int64_t Quantize(float real, const PortFacts& input) {
  const Range range = RangeOf(input.dtype);
  const double level = double{std::round(real / input.scale)} + input.zero_point;
  return static_cast<int64_t>(std::clamp(level, range.low, range.high));
}

}  // namespace

bool IsIntegral(Dtype dtype) {
  return dtype.kind != Dtype::kFloat && dtype.kind != Dtype::kComplex;
}

bool IsQuantized(const PortFacts& port) {
  const bool integer = port.dtype.kind == Dtype::kInt || port.dtype.kind == Dtype::kUint;
  return integer && port.dtype.size <= 4 && port.scale > 0;
}

Range RangeOf(Dtype dtype) {
  if (dtype.kind == Dtype::kBool) return {0, 1};
  const double span = std::ldexp(1.0, std::min<int>(8 * dtype.size, DBL_MANT_DIG));
  return dtype.kind == Dtype::kInt ? Range{-span / 2, span / 2 - 1} : Range{0, span - 1};
}

std::vector<double> RealValues(std::string_view bytes, Dtype dtype) {
  if (dtype.kind == Dtype::kComplex) dtype = {Dtype::kFloat, dtype.size / 2};
  std::vector<double> values(bytes.size() / dtype.size);
  for (size_t i = 0; i < values.size(); ++i) values[i] = ValueAt(bytes, dtype, i);
  return values;
}

std::vector<double> RealValues(std::string_view bytes, const PortFacts& port) {
  std::vector<double> values = RealValues(bytes, port.dtype);
  if (!IsQuantized(port)) return values;
  for (double& value : values) value = (value - port.zero_point) * port.scale;
  return values;
}

bool AllFinite(const std::vector<double>& values) {
  return std::all_of(values.begin(), values.end(), [](double x) { return std::isfinite(x); });
}

Array ArrayOf(const std::vector<double>& values) {
  return {{Dtype::kFloat, sizeof(double)},
          {values.size()},
          {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double)}};
}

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
      const auto value = Load<int64_t>(array.data, i);
      if (value != static_cast<int32_t>(value)) {
        Fail("{} takes int32, but element {} of {} is {}, which does not fit.", label, i, file,
             value);
      }
      Append(bytes, static_cast<int32_t>(value));
    }
  } else {
    Fail("{} takes {}{}, but {} holds {}. Convert it with astype(){}.", label, input.dtype.Name(),
         IsQuantized(input) ? ", or real values as floats" : "", file, array.dtype.Name(),
         array.dtype == Dtype{Dtype::kUint, 1} ? ", or pass --scale if it holds pixels" : "");
  }
  return bytes;
}

}  // namespace midge::host
