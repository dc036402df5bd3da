// Highway compiles this file once for each instruction set, and picks one when the program runs.
#include "simd/kernels.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "kernels/fixed_point.h"
#include "kernels/portable/depthwise.h"
#include "kernels/portable/matrix_int8.h"
#include "kernels/spatial_params.h"

// The kernels use at most 256 bits, so these would only add compile time.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_AVX3 | HWY_AVX3_DL)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace midge::simd::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR
Outcome Conv(Call& call) { return portable::ConvInt8(call); }
Outcome Dense(Call& call) { return portable::DenseInt8(call); }
Outcome Depthwise(Call& call) { return portable::DepthwiseInt8(call); }
#else

namespace hn = hwy::HWY_NAMESPACE;
using namespace matrix_operand;

constexpr size_t kMaxLanes = 8;
constexpr size_t kRowsAtOnce = 4;
constexpr hn::CappedTag<int32_t, kMaxLanes> kWords;
constexpr hn::Repartition<int16_t, decltype(kWords)> kHalves;
using Words = hn::Vec<decltype(kWords)>;
using Halves = hn::Vec<decltype(kHalves)>;

// `to` gets each byte less the zero point.
void Widen(const int8_t* from, size_t count, int zero_point, int16_t* to) {
  const hn::Rebind<int8_t, decltype(kHalves)> bytes;
  const Halves offset = hn::Set(kHalves, static_cast<int16_t>(zero_point));
  size_t i = 0;
  for (; i + hn::Lanes(kHalves) <= count; i += hn::Lanes(kHalves)) {
    hn::StoreU(hn::Sub(hn::PromoteTo(kHalves, hn::LoadU(bytes, from + i)), offset), kHalves,
               to + i);
  }
  for (; i < count; ++i) to[i] = static_cast<int16_t>(from[i] - zero_point);
}

// A copy also frees the kernel from any overlap of output and input. A vector may be read from any
// element of it.
std::vector<int16_t> Widened(const int8_t* from, size_t count, int zero_point) {
  std::vector<int16_t> values(count + 2 * kMaxLanes);
  Widen(from, count, zero_point, values.data());
  return values;
}

// Adds the products of each pair of neighbours to a lane.
HWY_INLINE Words AddPairs(Words sums, Halves a, Halves b) {
  Words more = hn::Zero(kWords);
  const Words some = hn::ReorderWidenMulAccumulate(kWords, a, b, hn::Zero(kWords), more);
  return hn::Add(sums, hn::RearrangeToOddPlusEven(some, more));
}

// Turns sums into outputs, as Requantize does.
class Finisher {
 public:
  template <typename Levels>
  Finisher(const Call& call, size_t units, size_t scale_step, const Levels& levels)
      : units_(units),
        scale_step_(scale_step),
        pitch_(units + kMaxLanes),
        table_(kColumns * pitch_),
        zero_point_(levels.output_zero_point),
        min_(levels.min),
        max_(levels.max) {
    const auto* bias = call.operand<const int32_t>(kBias);
    const auto* scales = call.operand<const Scale>(kScales);
    if (bias != nullptr) std::copy_n(bias, units, &table_[kBiases * pitch_]);
    // One scale for all units fills a single vector.
    for (size_t unit = 0; unit < (scale_step != 0 ? units : kMaxLanes); ++unit) {
      const Scale scale = scales[unit * scale_step];
      table_[kMultipliers * pitch_ + unit] = scale.multiplier;
      table_[kLeftShifts * pitch_ + unit] = std::max(scale.shift, 0);
      table_[kRightShifts * pitch_ + unit] = std::max(-scale.shift, 0);
    }
  }

  size_t units() const { return units_; }

  // Stores the lanes that are below the number of units.
  HWY_INLINE void Store(Words sums, size_t unit, int8_t* row) const {
    const Words scaled =
        MultiplyQ31(hn::Shl(hn::Add(sums, Load(kBiases, unit)), Load(kLeftShifts, unit)),
                    Load(kMultipliers, unit));
    const Words value =
        hn::Add(RoundingShiftRight(scaled, Load(kRightShifts, unit)), hn::Set(kWords, zero_point_));
    const hn::Rebind<int8_t, decltype(kWords)> bytes;
    const auto result =
        hn::DemoteTo(bytes, hn::Min(hn::Max(value, hn::Set(kWords, min_)), hn::Set(kWords, max_)));
    if (unit + hn::Lanes(kWords) <= units_) return hn::StoreU(result, bytes, row + unit);
    int8_t whole[kMaxLanes];
    hn::StoreU(result, bytes, whole);
    std::copy_n(whole, units_ - unit, row + unit);
  }

 private:
  enum Column : size_t { kBiases, kMultipliers, kLeftShifts, kRightShifts, kColumns };

  HWY_INLINE Words Load(Column column, size_t unit) const {
    return hn::LoadU(
        kWords, table_.data() + column * pitch_ + (column == kBiases ? unit : unit * scale_step_));
  }

  static HWY_INLINE Words MultiplyQ31(Words a, Words b) {
    const hn::Repartition<uint64_t, decltype(kWords)> doubles;
    const auto half = hn::Set(doubles, uint64_t{1} << 30);
    const Words odd_a = hn::BitCast(kWords, hn::ShiftRight<32>(hn::BitCast(doubles, a)));
    const Words odd_b = hn::BitCast(kWords, hn::ShiftRight<32>(hn::BitCast(doubles, b)));
    const auto even = hn::Add(hn::BitCast(doubles, hn::MulEven(a, b)), half);
    const auto odd = hn::Add(hn::BitCast(doubles, hn::MulEven(odd_a, odd_b)), half);
    return hn::OddEven(hn::BitCast(kWords, hn::ShiftLeft<1>(odd)),
                       hn::BitCast(kWords, hn::ShiftRight<31>(even)));
  }

  static HWY_INLINE Words RoundingShiftRight(Words value, Words bits) {
    const Words mask = hn::Not(hn::Shl(hn::Set(kWords, -1), bits));
    const Words threshold = hn::Sub(hn::ShiftRight<1>(mask), hn::ShiftRight<31>(value));
    const Words minus_carry = hn::VecFromMask(kWords, hn::Gt(hn::And(value, mask), threshold));
    return hn::Sub(hn::Shr(value, bits), minus_carry);
  }

  size_t units_, scale_step_, pitch_;
  std::vector<int32_t> table_;
  int32_t zero_point_, min_, max_;
};

// A filter as [group of lanes][pair of depths][lane][2], padded with zeros.
class PackedFilter {
 public:
  PackedFilter(const int8_t* filter, size_t units, size_t depth)
      : pairs_((depth + 1) / 2), values_((units + kMaxLanes) * pairs_ * 2) {
    const size_t lanes = hn::Lanes(kWords);
    std::vector<int16_t> row(pairs_ * 2);
    for (size_t unit = 0; unit < units; ++unit) {
      Widen(filter + unit * depth, depth, 0, row.data());
      int16_t* to = &values_[(unit / lanes * lanes * pairs_ + unit % lanes) * 2];
      for (size_t pair = 0; pair < pairs_; ++pair) {
        std::memcpy(to + pair * lanes * 2, &row[pair * 2], sizeof(int32_t));
      }
    }
  }

  // Computes `count` rows of outputs. It reads all kRowsAtOnce rows of inputs, to an even depth.
  void Multiply(const int16_t* const* rows, size_t count, const Finisher& finisher,
                int8_t* output) const {
    const size_t units = finisher.units();
    const int16_t* weights = values_.data();
    for (size_t unit = 0; unit < units; unit += hn::Lanes(kWords)) {
      Words first = hn::Zero(kWords), second = first, third = first, fourth = first;
      for (size_t pair = 0; pair < pairs_; ++pair, weights += hn::Lanes(kHalves)) {
        const Halves column = hn::LoadU(kHalves, weights);
        first = AddPairs(first, Broadcast(rows[0] + 2 * pair), column);
        second = AddPairs(second, Broadcast(rows[1] + 2 * pair), column);
        third = AddPairs(third, Broadcast(rows[2] + 2 * pair), column);
        fourth = AddPairs(fourth, Broadcast(rows[3] + 2 * pair), column);
      }
      finisher.Store(first, unit, output);
      if (count > 1) finisher.Store(second, unit, output + units);
      if (count > 2) finisher.Store(third, unit, output + 2 * units);
      if (count > 3) finisher.Store(fourth, unit, output + 3 * units);
    }
  }

 private:
  static HWY_INLINE Halves Broadcast(const int16_t* pair) {
    int32_t both;
    std::memcpy(&both, pair, sizeof both);
    return hn::BitCast(kHalves, hn::Set(kWords, both));
  }

  size_t pairs_;
  std::vector<int16_t> values_;
};

// For too few rows to pay for packing the filter.
void MultiplyOneRow(const int16_t* row, const int8_t* filter, size_t depth,
                    const Finisher& finisher, int8_t* output) {
  const hn::Rebind<int8_t, decltype(kHalves)> bytes;
  const size_t step = hn::Lanes(kHalves);
  std::vector<int32_t> totals(finisher.units() + kMaxLanes);
  // Two units share each load of the row. An odd last unit is computed twice.
  for (size_t unit = 0; unit < finisher.units(); unit += 2) {
    const int8_t* first = filter + unit * depth;
    const int8_t* second = unit + 1 < finisher.units() ? first + depth : first;
    Words first_sums = hn::Zero(kWords), second_sums = first_sums;
    size_t i = 0;
    for (; i + step <= depth; i += step) {
      const Halves values = hn::LoadU(kHalves, row + i);
      first_sums =
          AddPairs(first_sums, values, hn::PromoteTo(kHalves, hn::LoadU(bytes, first + i)));
      second_sums =
          AddPairs(second_sums, values, hn::PromoteTo(kHalves, hn::LoadU(bytes, second + i)));
    }
    int32_t first_total = hn::GetLane(hn::SumOfLanes(kWords, first_sums));
    int32_t second_total = hn::GetLane(hn::SumOfLanes(kWords, second_sums));
    for (; i < depth; ++i) {
      first_total = WrappingAdd(first_total, row[i] * first[i]);
      second_total = WrappingAdd(second_total, row[i] * second[i]);
    }
    totals[unit] = first_total;
    totals[unit + 1] = second_total;
  }
  for (size_t unit = 0; unit < finisher.units(); unit += hn::Lanes(kWords)) {
    finisher.Store(hn::LoadU(kWords, &totals[unit]), unit, output);
  }
}

// The images that a range covers, or 0 unless it is the first so many whole ones.
size_t WholeImages(const Call& call, const Window& window) {
  const auto pixels = static_cast<uint32_t>(window.y.output * window.x.output);
  return call.begin == 0 && pixels != 0 && call.end % pixels == 0 ? call.end / pixels : 0;
}

size_t InputPixels(const Window& window) { return size_t{1} * window.y.input * window.x.input; }
size_t Taps(const Window& window) { return size_t{1} * window.y.taps * window.x.taps; }

// Points each of an output pixel's taps at its input pixel, or at `zeros` where it lies outside.
void FindTaps(const Window& window, uint32_t pixel, const int16_t* images, size_t channels,
              const int16_t* zeros, const int16_t** taps) {
  const auto& [y, x] = window;
  const int32_t line = static_cast<int32_t>(pixel) / x.output;
  const int32_t top = line % y.output * y.stride - y.padding;
  const int32_t left = static_cast<int32_t>(pixel) % x.output * x.stride - x.padding;
  const int16_t* image = images + line / y.output * InputPixels(window) * channels;
  for (int32_t tap_y = 0; tap_y < y.taps; ++tap_y) {
    const int32_t row = top + tap_y * y.dilation;
    for (int32_t tap_x = 0; tap_x < x.taps; ++tap_x) {
      const int32_t column = left + tap_x * x.dilation;
      const bool inside = row >= 0 && row < y.input && column >= 0 && column < x.input;
      *taps++ = inside ? image + static_cast<size_t>(row * x.input + column) * channels : zeros;
    }
  }
}

Outcome Conv(Call& call) {
  const auto& [shape, levels] = call.params<ConvInt8Params>();
  const size_t images = WholeImages(call, shape.window);
  if (images == 0 || shape.groups != 1) return portable::ConvInt8(call);

  const size_t channels = shape.input_channels, units = shape.output_channels;
  const size_t depth = Taps(shape.window) * channels, pitch = depth + 2 * kMaxLanes;
  const std::vector<int16_t> input =
      Widened(call.operand<const int8_t>(kInput), images * InputPixels(shape.window) * channels,
              levels.input_zero_point);
  const PackedFilter filter(call.operand<const int8_t>(kFilter), units, depth);
  const Finisher finisher(call, units, 1, levels);
  std::vector<int16_t> zeros(channels + 2 * kMaxLanes), patches(kRowsAtOnce * pitch);
  std::vector<const int16_t*> taps(Taps(shape.window));
  const int16_t* rows[kRowsAtOnce];
  for (size_t row = 0; row < kRowsAtOnce; ++row) rows[row] = &patches[row * pitch];

  for (uint32_t pixel = 0; pixel < call.end; pixel += kRowsAtOnce) {
    const uint32_t count = std::min<uint32_t>(kRowsAtOnce, call.end - pixel);
    for (uint32_t row = 0; row < count; ++row) {
      FindTaps(shape.window, pixel + row, input.data(), channels, zeros.data(), taps.data());
      int16_t* patch = &patches[row * pitch];
      for (const int16_t* tap : taps) {
        for (size_t i = 0; i < channels; i += hn::Lanes(kHalves)) {
          hn::StoreU(hn::LoadU(kHalves, tap + i), kHalves, patch + i);
        }
        patch += channels;
      }
    }
    filter.Multiply(rows, count, finisher, call.operand<int8_t>(kOutput) + pixel * units);
  }
  return Outcome::kDone;
}

Outcome Dense(Call& call) {
  const auto& params = call.params<DenseInt8Params>();
  const size_t depth = params.shape.depth, units = params.shape.units;
  if (call.begin != 0 || call.end % units != 0 || params.filter_zero_point != 0) {
    return portable::DenseInt8(call);
  }

  const size_t row_count = call.end / units;
  const std::vector<int16_t> input = Widened(call.operand<const int8_t>(kInput), row_count * depth,
                                             params.levels.input_zero_point);
  const Finisher finisher(call, units, params.scale_step, params.levels);
  const auto* weights = call.operand<const int8_t>(kFilter);
  auto* output = call.operand<int8_t>(kOutput);
  if (row_count < 4 * kRowsAtOnce) {
    for (size_t row = 0; row < row_count; ++row) {
      MultiplyOneRow(&input[row * depth], weights, depth, finisher, output + row * units);
    }
    return Outcome::kDone;
  }

  const PackedFilter filter(weights, units, depth);
  for (size_t first = 0; first < row_count; first += kRowsAtOnce) {
    const int16_t* rows[kRowsAtOnce];
    for (size_t row = 0; row < kRowsAtOnce; ++row) {
      rows[row] = &input[std::min(first + row, row_count - 1) * depth];
    }
    filter.Multiply(rows, row_count - first, finisher, output + first * units);
  }
  return Outcome::kDone;
}

Outcome Depthwise(Call& call) {
  const auto& [shape, levels] = call.params<DepthwiseIntegerParams>();
  const size_t images = WholeImages(call, shape.window), channels = shape.output_channels;
  if (images == 0 || shape.input_channels != channels) return portable::DepthwiseInt8(call);

  const std::vector<int16_t> input =
      Widened(call.operand<const int8_t>(kInput), images * InputPixels(shape.window) * channels,
              levels.input_zero_point);
  const std::vector<int16_t> filter =
      Widened(call.operand<const int8_t>(kFilter), Taps(shape.window) * channels, 0);
  const Finisher finisher(call, channels, 1, levels);
  const std::vector<int16_t> zeros(channels + kMaxLanes);
  std::vector<const int16_t*> taps(Taps(shape.window));
  const hn::Rebind<int16_t, decltype(kWords)> narrow;

  for (uint32_t pixel = 0; pixel < call.end; ++pixel) {
    FindTaps(shape.window, pixel, input.data(), channels, zeros.data(), taps.data());
    int8_t* output = call.operand<int8_t>(kOutput) + pixel * channels;
    for (size_t channel = 0; channel < channels; channel += hn::Lanes(kWords)) {
      Words sums = hn::Zero(kWords);
      for (size_t tap = 0; tap < taps.size(); ++tap) {
        // A product is at most 255 * 128, so it fits 16 bits.
        const auto products = hn::Mul(hn::LoadU(narrow, taps[tap] + channel),
                                      hn::LoadU(narrow, filter.data() + tap * channels + channel));
        sums = hn::Add(sums, hn::PromoteTo(kWords, products));
      }
      finisher.Store(sums, channel, output);
    }
  }
  return Outcome::kDone;
}

#endif  // HWY_TARGET == HWY_SCALAR

}  // namespace midge::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace midge::simd {

HWY_EXPORT(Conv);
HWY_EXPORT(Dense);
HWY_EXPORT(Depthwise);

Outcome ConvInt8(Call& call) { return HWY_DYNAMIC_DISPATCH(Conv)(call); }
Outcome DenseInt8(Call& call) { return HWY_DYNAMIC_DISPATCH(Dense)(call); }
Outcome DepthwiseInt8(Call& call) { return HWY_DYNAMIC_DISPATCH(Depthwise)(call); }

}  // namespace midge::simd
#endif
