#include "compare/values.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "run/convert.h"

namespace midge::host {
namespace {

// Elements that are held as doubles at once.
constexpr size_t kChunk = 4096;

// The port, with a complex number as two floats.
PortFacts WithRealElements(PortFacts port) {
  if (port.dtype.kind == Dtype::kComplex) port.dtype = {Dtype::kFloat, port.dtype.size / 2};
  return port;
}

size_t ElementBytes(const PortFacts& port) {
  return port.dtype.size / (port.dtype.kind == Dtype::kComplex ? 2 : 1);
}

// Whether the value lies more than a step outside what the port can hold.
bool IsBeyond(double value, const PortFacts& port) {
  if (!IsQuantized(port)) return false;
  const auto [low, high] = RangeOf(port.dtype);
  const double level = value / port.scale + port.zero_point;
  return level < low - 1 || level > high + 1;
}

double Dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

Values::Values(PortFacts port, std::string bytes)
    : port_(std::move(port)), bytes_(std::move(bytes)) {
  constexpr size_t kSamples = 256;
  // A large prime, so that the sample does not keep to one channel.
  constexpr uint64_t kStride = 2654435761;
  const size_t size = ElementBytes(port_);
  std::string picked;
  for (size_t i = 0; i < std::min(count(), kSamples); ++i) {
    picked.append(bytes_, i * kStride % count() * size, size);
  }
  std::vector<double> sample = RealValues(picked, WithRealElements(port_));
  if (std::adjacent_find(sample.begin(), sample.end(), std::not_equal_to()) == sample.end()) return;
  const double mean =
      std::accumulate(sample.begin(), sample.end(), 0.0) / static_cast<double>(sample.size());
  for (double& value : sample) value -= mean;
  const double length = std::sqrt(Dot(sample, sample));
  for (double& value : sample) value /= length;
  if (std::isnormal(length)) sample_ = std::move(sample);
}

size_t Values::count() const { return bytes_.size() / ElementBytes(port_); }

std::vector<double> Values::Reals(size_t start, size_t most) const {
  const size_t size = ElementBytes(port_);
  std::vector<double> reals = RealValues(std::string_view(bytes_).substr(start * size, most * size),
                                         WithRealElements(port_));
  if (IsQuantized(port_) && size <= 2) {
    // As DEQUANTIZE rounds, so that a tensor equals its dequantised copy.
    for (double& real : reals) real = static_cast<float>(real);
  }
  return reals;
}

double Values::Rms() const {
  double squares = 0;
  for (size_t start = 0; start < count(); start += kChunk) {
    for (const double real : Reals(start, kChunk)) squares += std::isfinite(real) ? real * real : 0;
  }
  return squares > 0 ? std::sqrt(squares / static_cast<double>(count())) : 0;
}

double Values::CorrelationWith(const Values& other) const {
  const bool comparable = count() == other.count() && !sample_.empty() && !other.sample_.empty();
  return comparable ? Dot(sample_, other.sample_) : 0;
}

bool SameEncoding(const PortFacts& a, const PortFacts& b) {
  if (a.dtype != b.dtype) return false;
  return !IsIntegral(a.dtype) || (a.scale == b.scale && a.zero_point == b.zero_point);
}

double ErrorBetween(double a, double b) {
  if (a == b || (std::isnan(a) && std::isnan(b))) return 0;
  return std::isfinite(a) && std::isfinite(b) ? std::abs(a - b) : INFINITY;
}

Difference DifferenceOf(const Values& first, const Values& second, double signal) {
  const PortFacts &first_port = first.port(), &second_port = second.port();
  // A double cannot tell all 64-bit integers apart.
  const bool wide = IsIntegral(first_port.dtype) && first_port.dtype.size == 8 &&
                    SameEncoding(first_port, second_port);
  Difference difference;
  difference.count = first.count();
  double error_squares = 0;
  for (size_t start = 0; start < difference.count; start += kChunk) {
    const std::vector<double> a = first.Reals(start, kChunk), b = second.Reals(start, kChunk);
    for (size_t i = 0; i < a.size(); ++i) {
      double error = ErrorBetween(a[i], b[i]);
      const size_t at = (start + i) * 8;
      if (wide && first.bytes().compare(at, 8, second.bytes(), at, 8) != 0) {
        error = std::max(error, 1.0);
      }
      if (error == 0) continue;
      error_squares += error * error;
      ++difference.unequal;
      if (IsBeyond(a[i], second_port) || IsBeyond(b[i], first_port)) ++difference.clipped;
      if (error <= difference.max_error) continue;
      difference.max_error = error;
      difference.worst_index = start + i;
    }
  }
  if (difference.unequal != 0) {
    difference.rms_error = std::sqrt(error_squares / static_cast<double>(difference.count));
    difference.relative_error = signal > 0 ? difference.rms_error / signal : INFINITY;
  }
  const float step = std::max(IsQuantized(first_port) ? first_port.scale : 0,
                              IsQuantized(second_port) ? second_port.scale : 0);
  if (step > 0) difference.max_steps = difference.max_error / step;
  return difference;
}

}  // namespace midge::host
