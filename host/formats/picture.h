#pragma once

#include <string_view>
#include <vector>

namespace midge::host {

struct Picture {
  size_t width = 0;
  size_t height = 0;
  size_t channels = 0;        // Grey, grey and alpha, RGB, or RGB and alpha.
  std::vector<float> pixels;  // Row by row, from 0 to 255 whatever the file's depth.

  float* At(size_t x, size_t y) { return &pixels[(y * width + x) * channels]; }
  const float* At(size_t x, size_t y) const { return &pixels[(y * width + x) * channels]; }
};

Picture BlackPicture(size_t width, size_t height, size_t channels);

// "PNG", "JPEG" or "BMP"; empty for anything else.
std::string_view PictureFormat(std::string_view file);

// Errors start with `name`.
Picture DecodePicture(std::string_view file, std::string_view name);

// A JPEG's EXIF orientation, from 1 (as stored) to 8.
int Orientation(std::string_view file);
Picture Upright(const Picture& picture, int orientation);

// Bilinear, and averaging over the area when it shrinks.
Picture Resized(const Picture& picture, size_t width, size_t height);

// The middle of the picture, cut or padded with black to the size.
Picture Centred(const Picture& picture, size_t width, size_t height);

// Grey is ITU-R 601 luma. Alpha is dropped, or added as opaque.
Picture WithChannels(const Picture& picture, size_t channels);

}  // namespace midge::host
