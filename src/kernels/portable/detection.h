// The last stage of a single-shot detector: decodes boxes, and keeps the best that do not overlap.
#pragma once

#include "kernels/call.h"

namespace midge::portable {

// How an input stores real numbers.
struct RealCoding {
  enum Kind : uint16_t { kFloat32, kInt8, kUint8 };

  float scale;
  int16_t zero_point;
  Kind kind;
};

struct DetectionParams {
  // The inputs, the outputs, and scratch of kScratchPerBox bytes for each box.
  enum Operand : uint8_t {
    kEncodings,
    kClassScores,
    kAnchors,
    kBoxes,
    kClasses,
    kScores,
    kCount,
    kScratch,
    kOperands
  };
  static constexpr uint32_t kScratchPerBox = 24;

  RealCoding codings[kBoxes];
  uint32_t boxes;
  uint32_t encoding_width;  // y, x, height, width, and any key points.
  uint32_t score_width;     // The classes come last.
  uint32_t classes;
  uint32_t slots;  // In each output. Those left over are zeroed.
  uint32_t max_detections;
  // If not 0, each class is suppressed apart, and keeps at most this many.
  uint32_t per_class;
  // Otherwise a box competes by its best class, and takes this many slots for its best classes.
  uint32_t per_box;
  float least_score;
  float most_overlap;
  float divisors[4];
};

Outcome DetectObjects(Call& call);

}  // namespace midge::portable
