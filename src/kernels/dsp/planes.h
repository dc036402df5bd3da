// Moves a rectangle of pixels between an NHWC image and the layouts of the depthwise loops. A line
// of the rectangle may run along either axis of the image.
#pragma once

#include <stdint.h>

namespace midge::dsp {

// Widens pixels into planes of halfwords, one for each channel. There is at least one pixel.
struct GatherJob {
  uint8_t* first;  // The first pixel's halfword in the first plane.
  uint32_t plane_bytes;
  uint32_t pixel_step;  // In the image, in bytes.
  int32_t zero_point;
  uint32_t lines;
  uint32_t width;
  uint32_t line_step;    // In the image, in bytes.
  uint32_t pitch_bytes;  // In a plane; a multiple of 4.
};

using Gather = void (*)(const GatherJob& job, const uint8_t* source);

// A word of channels: four of 8 bits, or two of int16. These may write whole words: a halfword that
// shares its word with either end of a line then becomes 0.
void GatherWordsInt8(const GatherJob& job, const uint8_t* source);
void GatherWordsUint8(const GatherJob& job, const uint8_t* source);
void GatherWordsInt16(const GatherJob& job, const uint8_t* source);

// One channel.
void GatherChannelInt8(const GatherJob& job, const uint8_t* source);
void GatherChannelUint8(const GatherJob& job, const uint8_t* source);
void GatherChannelInt16(const GatherJob& job, const uint8_t* source);

// Spreads results, which lie a word apart, over the pixels of an image. Steps are in bytes.
struct ScatterJob {
  const uint8_t* results;
  uint32_t results_pitch;
  uint32_t width;
  uint32_t lines;
  uint32_t pixel_step;
  uint32_t line_step;
};

// Copies the first `bytes` (1 to 4) of each word.
void Scatter(const ScatterJob& job, uint8_t* target, uint32_t bytes);

}  // namespace midge::dsp
