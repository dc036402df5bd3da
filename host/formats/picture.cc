#include "formats/picture.h"

#include <libexif/exif-data.h>
#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>

#include "support/failure.h"
#include "support/text.h"

namespace midge::host {
namespace {

constexpr size_t kMaxPixels = size_t{1} << 26;

const unsigned char* BytesOf(std::string_view file) {
  return reinterpret_cast<const unsigned char*>(file.data());
}

// stb fills in what a BMP lacks with black, and says nothing.
bool IsCutBmp(std::string_view file, size_t width, size_t height) {
  constexpr size_t kPixelOffsetAt = 10, kHeaderSizeAt = 14, kCoreHeaderSize = 12;
  if (file.size() < 30) return true;
  const size_t depth = BytesOf(file)[BytesOf(file)[kHeaderSizeAt] == kCoreHeaderSize ? 24 : 28];
  uint32_t offset = 0;
  std::memcpy(&offset, &file[kPixelOffsetAt], sizeof offset);
  const size_t row_bytes = (width * depth + 7) / 8, stride = (row_bytes + 3) / 4 * 4;
  return file.size() < offset + stride * (height - 1) + row_bytes;
}

}  // namespace

Picture BlackPicture(size_t width, size_t height, size_t channels) {
  return {width, height, channels, std::vector<float>(width * height * channels)};
}

std::string_view PictureFormat(std::string_view file) {
  if (StartsWith(file, "\x89PNG\r\n")) return "PNG";
  if (StartsWith(file, "\xFF\xD8\xFF")) return "JPEG";
  return StartsWith(file, "BM") ? "BMP" : "";
}

Picture DecodePicture(std::string_view file, std::string_view name) {
  const std::string_view format = PictureFormat(file);
  if (format.empty()) Fail("{} is no PNG, JPEG or BMP picture. Save it as one of those.", name);
  const auto refuse = [&](std::string_view reason) {
    Fail("{} is a damaged {}, or of a kind that Midge cannot read ({}). Save it again as a PNG.",
         name, format, Printable(reason));
  };

  const int size = static_cast<int>(file.size());
  int width = 0, height = 0, channels = 0;
  if (!stbi_info_from_memory(BytesOf(file), size, &width, &height, &channels)) {
    refuse("an unknown header, or compression in a BMP");
  }
  // A BMP that is stored from the top down has a negative height.
  const auto rows = static_cast<size_t>(std::abs(int64_t{height}));
  if (width <= 0 || rows == 0) refuse("no pixels");
  if (width * rows > kMaxPixels) {
    Fail("{} is {}x{}, and the limit is {} pixels. Shrink it first.", name, width, rows,
         Grouped(kMaxPixels));
  }
  if (format == "BMP" && IsCutBmp(file, width, rows)) refuse("cut short");

  const std::unique_ptr<stbi_us, void (*)(void*)> levels(
      stbi_load_16_from_memory(BytesOf(file), size, &width, &height, &channels, 0),
      stbi_image_free);
  if (!levels) refuse(stbi_failure_reason());
  Picture picture = BlackPicture(width, height, channels);
  std::transform(levels.get(), levels.get() + picture.pixels.size(), picture.pixels.begin(),
                 [](stbi_us level) { return static_cast<float>(level) / 257; });
  return picture;
}

int Orientation(std::string_view file) {
  if (PictureFormat(file) != "JPEG") return 1;
  const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(
      exif_data_new_from_data(BytesOf(file), static_cast<unsigned>(file.size())), exif_data_unref);
  const ExifEntry* entry =
      exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  if (!entry || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 1;
  const int orientation = exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
  return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

Picture Upright(const Picture& picture, int orientation) {
  const bool transposed = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool from_bottom =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  Picture upright = transposed ? BlackPicture(picture.height, picture.width, picture.channels)
                               : BlackPicture(picture.width, picture.height, picture.channels);
  for (size_t y = 0; y < picture.height; ++y) {
    for (size_t x = 0; x < picture.width; ++x) {
      std::copy_n(picture.At(from_right ? picture.width - 1 - x : x,
                             from_bottom ? picture.height - 1 - y : y),
                  picture.channels, transposed ? upright.At(y, x) : upright.At(x, y));
    }
  }
  return upright;
}

Picture Resized(const Picture& picture, size_t width, size_t height) {
  Picture resized = BlackPicture(width, height, picture.channels);
  if (!stbir_resize_float_generic(
          picture.pixels.data(), static_cast<int>(picture.width), static_cast<int>(picture.height),
          0, resized.pixels.data(), static_cast<int>(width), static_cast<int>(height), 0,
          static_cast<int>(picture.channels), STBIR_ALPHA_CHANNEL_NONE, 0, STBIR_EDGE_CLAMP,
          STBIR_FILTER_TRIANGLE, STBIR_COLORSPACE_LINEAR, nullptr)) {
    throw std::bad_alloc();
  }
  for (float& level : resized.pixels) level = std::clamp(level, 0.0F, 255.0F);
  return resized;
}

Picture Centred(const Picture& picture, size_t width, size_t height) {
  Picture centred = BlackPicture(width, height, picture.channels);
  const size_t columns = std::min(width, picture.width), rows = std::min(height, picture.height);
  for (size_t y = 0; y < rows; ++y) {
    std::copy_n(picture.At((picture.width - columns) / 2, (picture.height - rows) / 2 + y),
                columns * picture.channels,
                centred.At((width - columns) / 2, (height - rows) / 2 + y));
  }
  return centred;
}

Picture WithChannels(const Picture& picture, size_t channels) {
  Picture result = BlackPicture(picture.width, picture.height, channels);
  const bool has_colour = picture.channels >= 3, has_alpha = picture.channels % 2 == 0;
  for (size_t i = 0; i < picture.width * picture.height; ++i) {
    const float* from = picture.At(i, 0);
    float* to = result.At(i, 0);
    if (channels >= 3) {
      for (size_t c = 0; c < 3; ++c) to[c] = from[has_colour ? c : 0];
    } else if (has_colour) {
      to[0] = static_cast<float>(0.299 * from[0] + 0.587 * from[1] + 0.114 * from[2]);
    } else {
      to[0] = from[0];
    }
    if (channels % 2 == 0) to[channels - 1] = has_alpha ? from[picture.channels - 1] : 255;
  }
  return result;
}

}  // namespace midge::host
