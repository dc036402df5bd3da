#include "inputs/scaling.h"

#include <algorithm>
#include <cmath>

#include "formats/numbers.h"
#include "formats/text_file.h"
#include "run/convert.h"
#include "support/failure.h"
#include "support/text.h"

namespace midge::host {
namespace {

constexpr Range kPixelRange = {0, 255}, kSampleRange = {-1, 1}, kPcmRange = {-32768, 32768};

std::string RangeText(Range range) { return fmt::format("{:.4g}..{:.4g}", range.low, range.high); }

Range RealRange(const PortFacts& input) {
  const Range levels = RangeOf(input.dtype);
  return {(levels.low - input.zero_point) * input.scale,
          (levels.high - input.zero_point) * input.scale};
}

void Map(std::vector<double>& values, Range from, Range to) {
  for (double& value : values) {
    value = to.low + (value - from.low) * (to.high - to.low) / (from.high - from.low);
  }
}

// Pixels and samples have been through filters, so they need not be whole, nor within range.
void RoundInto(Range range, std::vector<double>& values) {
  for (double& value : values) value = std::clamp(std::round(value), range.low, range.high);
}

// A value within a step of the range is only rounded.
void NoteClipping(const std::vector<double>& values, Range range, double step,
                  const Request& request) {
  const auto is_beyond = [&](double value) {
    return value < range.low - step || value > range.high + step;
  };
  if (std::none_of(values.begin(), values.end(), is_beyond)) return;
  request.Note("clipped values that lie beyond the input's range, " + RangeText(range));
}

// The values as the integers that the tensor stores.
std::string LevelBytes(const std::vector<double>& levels, const Request& request) {
  const Dtype dtype = request.input.dtype;
  if (!IsIntegral(dtype)) {
    Fail("{} takes {}, which {} cannot fill in this way. Give a .npy file, or another --scale.",
         request.Label(), dtype.Name(), request.file);
  }
  const Range range = RangeOf(dtype);
  std::string bytes;
  for (const double level : levels) {
    if (level != std::round(level) || level < range.low || level > range.high) {
      Fail("{} takes {}, which is whole numbers from {} to {}, but {} gives {}.", request.Label(),
           dtype.Name(), range.low, range.high, request.file, level);
    }
    const auto whole = static_cast<int64_t>(level);
    bytes.append(reinterpret_cast<const char*>(&whole), dtype.size);
  }
  return bytes;
}

std::string RawBytes(std::vector<double> values, Unit unit, const Request& request) {
  if (unit == Unit::kSample) {
    Map(values, kSampleRange, kPcmRange);
    RoundInto(RangeOf({Dtype::kInt, 2}), values);
  } else if (unit == Unit::kPixel) {
    RoundInto(kPixelRange, values);
    if (request.input.dtype == Dtype{Dtype::kInt, 1}) {
      for (double& value : values) value -= value > INT8_MAX ? 256 : 0;
    }
  }
  request.Note(fmt::format("stored the {} as {}, unscaled",
                           unit == Unit::kSample ? "16-bit samples" : "values",
                           request.input.dtype.Name()));
  return LevelBytes(values, request);
}

[[noreturn]] void AskForScale(const Request& request, std::string_view examples) {
  const PortFacts& input = request.input;
  Fail("{} takes {}{}, which does not show how to scale {}. Pass what training used: {}.",
       request.Label(), input.dtype.Name(),
       IsQuantized(input) ? " for the values " + RangeText(RealRange(input)) : "", request.file,
       examples);
}

// Calibration on pictures that were scaled in a usual way makes black and white the type's ends.
bool PixelsFill(const PortFacts& input) {
  if (!IsIntegral(input.dtype) || input.dtype.size != 1) return false;
  if (!IsQuantized(input)) return true;
  const Range range = RealRange(input);
  const Range usual[] = {{0, 1}, {-1, 1}, {-0.5, 0.5}, {0, 255}, {-128, 127}};
  return std::any_of(std::begin(usual), std::end(usual), [&](Range known) {
    return std::max(std::abs(known.low - range.low), std::abs(known.high - range.high)) <=
           1.5 * input.scale;
  });
}

std::string UnscaledPixelBytes(std::vector<double> values, const Request& request) {
  const PortFacts& input = request.input;
  if (!PixelsFill(input)) {
    AskForScale(request, "--scale 0,1 or --scale=-1,1 or --scale 0,255, and any --mean and --std");
  }
  RoundInto(kPixelRange, values);
  Map(values, kPixelRange, RangeOf(input.dtype));
  request.Note(fmt::format(
      "mapped the pixels 0..255 to {} {}{}", input.dtype.Name(), RangeText(RangeOf(input.dtype)),
      IsQuantized(input) ? ", which the model reads as " + RangeText(RealRange(input)) : ""));
  return LevelBytes(values, request);
}

std::string UnscaledSampleBytes(const std::vector<double>& values, const Request& request) {
  const PortFacts& input = request.input;
  if (!IsQuantized(input) && input.dtype == Dtype{Dtype::kInt, 2}) {
    return RawBytes(values, Unit::kSample, request);
  }
  if (IsQuantized(input) ? RealRange(input).high > 2 : IsIntegral(input.dtype)) {
    AskForScale(request, "--scale=-1,1 or --scale=-32768,32768");
  }
  request.Note("took full scale as -1..1");
  return TensorBytes(values, request);
}

// Calls `apply` with each value and its channel's number in the option's list.
template <typename Apply>
void ForEachChannel(const char* option, const std::string& list, std::vector<double>& values,
                    const Request& request, Apply apply) {
  request.notes.MarkUsed(option);
  const std::vector<double> numbers = ParseRealList(list).value();
  size_t stride = 1;
  if (numbers.size() > 1) {
    const Extents& shape = request.input.shape;
    const auto axis = std::find(shape.rbegin(), shape.rend(), numbers.size());
    if (axis == shape.rend()) {
      Fail("{} has {} numbers, but {} has shape {}. Give one number, or one for each channel.",
           option, numbers.size(), request.Label(), TupleText(shape));
    }
    stride = ElementCount(Extents(shape.rbegin(), axis));
  }
  for (size_t i = 0; i < values.size(); ++i) apply(values[i], numbers[i / stride % numbers.size()]);
}

}  // namespace

std::string ScaledBytes(std::vector<double> values, Unit unit, const Request& request) {
  const InputOptions& options = request.options;
  if (options.scale == "raw") {
    request.notes.MarkUsed("--scale");
    return RawBytes(std::move(values), unit, request);
  }
  if (options.scale.empty() && options.mean.empty() && options.deviation.empty()) {
    if (unit == Unit::kPixel) return UnscaledPixelBytes(std::move(values), request);
    if (unit == Unit::kSample) return UnscaledSampleBytes(values, request);
  }

  if (!options.scale.empty() && unit != Unit::kReal) {
    request.notes.MarkUsed("--scale");
    const std::vector<double> ends = ParseRealList(options.scale).value();
    const Range to = {ends.at(0), ends.at(1)};
    Map(values, unit == Unit::kPixel ? kPixelRange : kSampleRange, to);
    request.Note(fmt::format("scaled {} to {:g}..{:g}",
                             unit == Unit::kPixel ? "the pixels 0..255" : "full scale", to.low,
                             to.high));
  }
  if (!options.mean.empty()) {
    ForEachChannel("--mean", options.mean, values, request, [](double& x, double by) { x -= by; });
    request.Note("subtracted " + options.mean);
  }
  if (!options.deviation.empty()) {
    ForEachChannel("--std", options.deviation, values, request,
                   [](double& x, double by) { x /= by; });
    request.Note("divided by " + options.deviation);
  }
  if (unit != Unit::kReal && IsIntegral(request.input.dtype) && !IsQuantized(request.input)) {
    const Range range = RangeOf(request.input.dtype);
    NoteClipping(values, range, 1, request);
    RoundInto(range, values);
  }
  return TensorBytes(values, request);
}

std::string TensorBytes(const std::vector<double>& reals, const Request& request) {
  const PortFacts& input = request.input;
  if (IsQuantized(input)) {
    request.Note(fmt::format("quantised to {} with scale {:.7g} and zero point {}",
                             input.dtype.Name(), input.scale, input.zero_point));
    NoteClipping(reals, RealRange(input), input.scale, request);
  } else if (IsIntegral(input.dtype)) {
    return LevelBytes(reals, request);
  }
  return ConvertElements(ArrayOf(reals), input, request.file, request.Label());
}

std::optional<std::vector<double>> ParseRealList(const std::string& text) {
  std::vector<double> numbers;
  for (const std::string& piece : Split(text, ",")) {
    const std::optional<double> number = ParseReal(Trimmed(piece));
    if (!number || !std::isfinite(*number)) return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers.empty() ? std::nullopt : std::optional(numbers);
}

}  // namespace midge::host
