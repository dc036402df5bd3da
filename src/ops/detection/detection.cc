// TFLite_Detection_PostProcess.
#include "kernels/portable/detection.h"

#include <string.h>

#include "kernels/fixed_point.h"
#include "model/flex_map.h"
#include "ops/node.h"

namespace midge {
namespace {

using portable::RealCoding;
using Params = portable::DetectionParams;

bool ReadOptions(Node& node, Params& params) {
  constexpr int32_t kDefaultPerClass = 100;
  FlexMap options(node.custom_options().begin(), node.custom_options().size());
  const bool by_class = options.Flag("use_regular_nms");
  const int32_t max_detections = options.Int("max_detections");
  const int32_t per_class = options.Int("detections_per_class", kDefaultPerClass);
  const int32_t per_box = options.Int("max_classes_per_detection");
  params.classes = static_cast<uint32_t>(options.Int("num_classes"));
  params.least_score = options.Float("nms_score_threshold");
  params.most_overlap = options.Float("nms_iou_threshold");
  bool divisible = true;
  for (uint32_t i = 0; i < 4; ++i) {
    static constexpr char kKeys[4][8] = {"y_scale", "x_scale", "h_scale", "w_scale"};
    params.divisors[i] = options.Float(kKeys[i]);
    divisible &= params.divisors[i] != 0;
  }
  if (options.damaged()) return node.Fail(Reason::kDetectionOptions);
  if (!divisible) return node.Fail(Reason::kDetectionScale);
  if (const int32_t least = Min(max_detections, by_class ? per_class : per_box); least < 1) {
    return node.Fail(Reason::kDetectionCount, 1, least);
  }
  const bool is_fraction = params.most_overlap > 0 && params.most_overlap <= 1;
  if (!is_fraction) {
    int32_t bits = 0;
    memcpy(&bits, &params.most_overlap, sizeof bits);
    return node.Fail(Reason::kDetectionOverlap, 0, bits);
  }
  params.max_detections = static_cast<uint32_t>(max_detections);
  params.per_class = by_class ? static_cast<uint32_t>(per_class) : 0;
  params.per_box = static_cast<uint32_t>(Max<int32_t>(per_box, 1));
  return true;
}

// Each input is [boxes, width]; all but the anchors have a batch of 1 before that.
bool ReadInputs(Node& node, Params& params, Ref* operands) {
  for (uint32_t i = Params::kEncodings; i <= Params::kAnchors; ++i) {
    const Tensor input = node.input(i);
    const uint32_t box_axis = i == Params::kAnchors ? 0 : 1;
    MIDGE_TRY(node.RequireRank(input, box_axis + 2));
    const uint32_t width = input.dim(box_axis + 1);
    if (i == Params::kEncodings) {
      params.boxes = input.dim(box_axis);
      params.encoding_width = width;
    }
    MIDGE_TRY(node.RequireSize(input, box_axis, params.boxes));
    MIDGE_TRY(box_axis == 0 || node.RequireSize(input, 0, 1));
    if (i == Params::kClassScores) {
      params.score_width = width;
      if (params.classes == 0 || params.classes > width || width - params.classes > 1) {
        return node.Fail(Reason::kDetectionClasses, input, static_cast<int32_t>(width),
                         static_cast<int32_t>(params.classes));
      }
    } else if (i == Params::kAnchors || width < 4) {
      MIDGE_TRY(node.RequireSize(input, box_axis + 1, 4));
    }

    RealCoding::Kind kind = RealCoding::kFloat32;
    if (input.type == Type::kInt8) kind = RealCoding::kInt8;
    if (input.type == Type::kUint8) kind = RealCoding::kUint8;
    MIDGE_TRY(kind == RealCoding::kFloat32 ? node.RequireType(input, Type::kFloat32)
                                           : node.RequireQuantized(input));
    params.codings[i] = {input.scale, static_cast<int16_t>(input.zero_point), kind};
    operands[i] = input;
  }
  return true;
}

// TensorFlow Lite sizes the outputs by the options, and TFLM takes any that are large enough.
uint32_t CountSlots(const Node& node, const Params& params) {
  const auto by_options = static_cast<uint32_t>(
      Min<uint64_t>(uint64_t{params.max_detections} * params.per_box, INT32_MAX));
  const uint32_t needed = params.per_class != 0 ? params.max_detections : by_options;
  const Tensor scores = node.output(Params::kScores - Params::kBoxes);
  return scores.rank() != 0 && scores.count >= needed ? scores.count : by_options;
}

}  // namespace

bool PrepareDetectionPostprocess(Node& node) {
  Params params;
  Ref operands[Params::kOperands];
  MIDGE_TRY(ReadOptions(node, params) && ReadInputs(node, params, operands));
  params.slots = CountSlots(node, params);
  Dims shape;
  shape[0] = 1;
  shape[1] = static_cast<int32_t>(params.slots);
  shape[2] = 4;
  for (uint32_t i = Params::kBoxes; i <= Params::kCount; ++i) {
    Tensor output = node.output(i - Params::kBoxes);
    shape.rank = i == Params::kBoxes ? 3 : i == Params::kCount ? 1 : 2;
    MIDGE_TRY(node.RequireType(output, Type::kFloat32) && node.Produce(output, shape));
    operands[i] = output;
  }
  operands[Params::kScratch] = node.Scratch(params.boxes * Params::kScratchPerBox);
  return node.EmitStep(MIDGE_KERNEL(portable::DetectObjects), &params, operands,
                       {sizeof params, Params::kOperands});
}

}  // namespace midge
