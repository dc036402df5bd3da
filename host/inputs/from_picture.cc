#include <algorithm>
#include <cmath>
#include <optional>

#include "formats/picture.h"
#include "inputs/request.h"
#include "inputs/scaling.h"
#include "support/failure.h"

namespace midge::host {
namespace {

struct Geometry {
  size_t width, height, channels;
  bool channels_first = false;
};

bool IsChannelCount(size_t extent) { return extent == 1 || extent == 3 || extent == 4; }

std::optional<Geometry> GeometryOf(const PortFacts& input) {
  const Extents shape = Squeezed(input.shape);
  if (input.bytes == 0) return std::nullopt;
  if (shape.size() == 2) return Geometry{shape[1], shape[0], 1};
  if (shape.size() != 3) return std::nullopt;
  if (IsChannelCount(shape[2])) return Geometry{shape[1], shape[0], shape[2]};
  if (IsChannelCount(shape[0])) return Geometry{shape[2], shape[1], shape[0], true};
  return std::nullopt;
}

// A flat input says nothing of the size, so the picture must have the right one already.
Geometry GeometryFor(const Picture& picture, const Request& request) {
  if (const std::optional<Geometry> geometry = GeometryOf(request.input)) return *geometry;
  const size_t count = ElementCount(request.input.shape), area = picture.width * picture.height;
  if (Squeezed(request.input.shape).size() > 1 || count % area != 0 ||
      !IsChannelCount(count / area)) {
    Fail(
        "{} has shape {}, which {} ({}x{}) cannot fill. A picture needs a height, a width and 1, "
        "3 or 4 channels, or a flat input of exactly its size.",
        request.Label(), TupleText(request.input.shape), request.file, picture.width,
        picture.height);
  }
  return {picture.width, picture.height, count / area};
}

const char* ChannelsName(size_t channels) {
  constexpr const char* kNames[] = {"grey", "grey with alpha", "RGB", "RGB with alpha"};
  return kNames[channels - 1];
}

size_t Scaled(size_t length, size_t numerator, size_t denominator) {
  return std::max<size_t>(1, (length * numerator + denominator / 2) / denominator);
}

Picture Fitted(const Picture& picture, const Geometry& to, const Request& request) {
  const std::string& method = request.options.resize;
  if (method.empty()) {
    Fail("{} takes a picture of {}x{}, but {} is {}x{}. Pass --resize stretch, crop or pad.",
         request.Label(), to.width, to.height, request.file, picture.width, picture.height);
  }
  request.Note(fmt::format("{} to {}x{}, bilinear",
                           method == "stretch" ? "stretched"
                           : method == "crop"  ? "cropped about the centre and resized"
                                               : "resized and padded with black",
                           to.width, to.height));
  const bool wider = picture.width * to.height > picture.height * to.width;
  if (method == "crop") {
    const Picture middle =
        wider ? Centred(picture, Scaled(picture.height, to.width, to.height), picture.height)
              : Centred(picture, picture.width, Scaled(picture.width, to.height, to.width));
    return Resized(middle, to.width, to.height);
  }
  if (method == "pad") {
    const Picture whole =
        wider ? Resized(picture, to.width, Scaled(to.width, picture.height, picture.width))
              : Resized(picture, Scaled(to.height, picture.width, picture.height), to.height);
    return Centred(whole, to.width, to.height);
  }
  return Resized(picture, to.width, to.height);
}

std::vector<double> InTensorOrder(const Picture& picture, bool channels_first, bool bgr) {
  const size_t area = picture.width * picture.height;
  std::vector<double> values(picture.pixels.size());
  for (size_t i = 0; i < area; ++i) {
    for (size_t c = 0; c < picture.channels; ++c) {
      values[channels_first ? c * area + i : i * picture.channels + c] =
          picture.At(i, 0)[bgr && c < 3 ? 2 - c : c];
    }
  }
  return values;
}

}  // namespace

bool HasPictureShape(const PortFacts& input) { return GeometryOf(input).has_value(); }

Feed FeedFromPicture(std::string_view file, const Request& request) {
  Picture picture = DecodePicture(file, request.file);
  request.Note(fmt::format("read a {}x{} {}, {}", picture.width, picture.height,
                           PictureFormat(file), ChannelsName(picture.channels)));
  if (const int orientation = Orientation(file); orientation != 1) {
    picture = Upright(picture, orientation);
    request.Note("turned it upright, as its EXIF orientation says");
  }

  const Geometry geometry = GeometryFor(picture, request);
  if (picture.channels != geometry.channels) {
    request.Note(fmt::format("converted {} to {}", ChannelsName(picture.channels),
                             ChannelsName(geometry.channels)));
    picture = WithChannels(picture, geometry.channels);
  }
  request.notes.MarkUsed("--resize");
  if (picture.width != geometry.width || picture.height != geometry.height) {
    picture = Fitted(picture, geometry, request);
  }

  const bool bgr = request.options.bgr && geometry.channels >= 3;
  if (bgr) {
    request.notes.MarkUsed("--bgr");
    request.Note("put blue first");
  }
  if (geometry.channels_first) request.Note("put the channels before the rows");
  return {1, false,
          ScaledBytes(InTensorOrder(picture, geometry.channels_first, bgr), Unit::kPixel, request)};
}

}  // namespace midge::host
