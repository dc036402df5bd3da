#include "kernels/portable/detection.h"

#include <math.h>

#include "kernels/fixed_point.h"
#include "kernels/portable/copy.h"
#include "kernels/portable/float_math.h"

namespace midge::portable {
namespace {

using Params = DetectionParams;

// Each pair is y, then x.
struct Box {
  float low[2];
  float high[2];
};

struct Candidate {
  float score;
  uint32_t box;
};

static_assert(sizeof(Box) + sizeof(Candidate) == Params::kScratchPerBox);

float Area(const Box& box) {
  return Unfused((box.high[0] - box.low[0]) * (box.high[1] - box.low[1]));
}

float IntersectionOverUnion(const Box& a, const Box& b) {
  float shared = 1;
  for (uint32_t axis = 0; axis < 2; ++axis) {
    const float length = Min(a.high[axis], b.high[axis]) - Max(a.low[axis], b.low[axis]);
    if (length <= 0) return 0;
    shared = Unfused(shared * length);
  }
  return shared / (Area(a) + Area(b) - shared);
}

class Detector {
 public:
  explicit Detector(const Call& call) : params_(call.params<Params>()) {
    for (uint32_t i = 0; i < Params::kOperands; ++i) operands_[i] = call.operand<void>(i);
    boxes_ = static_cast<Box*>(operands_[Params::kScratch]);
    candidates_ = reinterpret_cast<Candidate*>(boxes_ + params_.boxes);
  }

  void Run() {
    for (uint32_t output = Params::kBoxes; output < Params::kCount; ++output) {
      const uint32_t floats = output == Params::kBoxes ? 4 : 1;
      FillBytes(operands_[output], 0, params_.slots * floats * uint32_t{sizeof(float)});
    }
    // Most boxes have no class that scores enough, and need no decoding.
    for (uint32_t box = 0; box < params_.boxes; ++box) {
      const uint32_t best = NextClass(box, kNoClass);
      if (best != kNoClass && Offer(box, best)) DecodeBox(box);
    }
    *Output(Params::kCount) =
        static_cast<float>(params_.per_class != 0 ? SuppressEachClass() : SuppressAcrossClasses());
  }

 private:
  static constexpr uint32_t kNoClass = UINT32_MAX;

  [[nodiscard]] float* Output(uint32_t operand) const {
    return static_cast<float*>(operands_[operand]);
  }

  [[nodiscard]] float Input(uint32_t operand, uint32_t index) const {
    const RealCoding& coding = params_.codings[operand];
    const void* data = operands_[operand];
    if (coding.kind == RealCoding::kFloat32) return static_cast<const float*>(data)[index];
    const int32_t value = coding.kind == RealCoding::kInt8
                              ? static_cast<const int8_t*>(data)[index]
                              : static_cast<const uint8_t*>(data)[index];
    return static_cast<float>(value - coding.zero_point) * coding.scale;
  }

  [[nodiscard]] float Score(uint32_t box, uint32_t label) const {
    return Input(Params::kClassScores, (box + 1) * params_.score_width - params_.classes + label);
  }

  // The box's classes go by falling score, and then by number.
  [[nodiscard]] uint32_t NextClass(uint32_t box, uint32_t previous) const {
    const float limit = previous == kNoClass ? INFINITY : Score(box, previous);
    uint32_t best = kNoClass;
    float best_score = 0;
    for (uint32_t label = 0; label < params_.classes; ++label) {
      const float score = Score(box, label);
      const bool follows = score < limit || (score == limit && label >= previous + 1);
      if (follows && (best == kNoClass || score > best_score)) {
        best = label;
        best_score = score;
      }
    }
    return best;
  }

  void DecodeBox(uint32_t box) {
    const uint32_t encoding = box * params_.encoding_width, anchor = box * 4;
    for (uint32_t axis = 0; axis < 2; ++axis) {
      const float size = Input(Params::kAnchors, anchor + axis + 2);
      const float shift = Input(Params::kEncodings, encoding + axis) / params_.divisors[axis];
      const float centre = Unfused(shift * size) + Input(Params::kAnchors, anchor + axis);
      const float growth =
          Input(Params::kEncodings, encoding + axis + 2) / params_.divisors[axis + 2];
      const float half = Unfused(0.5F * Exp(growth) * size);
      boxes_[box].low[axis] = centre - half;
      boxes_[box].high[axis] = centre + half;
    }
  }

  bool Offer(uint32_t box, uint32_t label) {
    const float score = Score(box, label);
    const bool enough = score >= params_.least_score;
    if (enough) candidates_[candidate_count_++] = {score, box};
    return enough;
  }

  // Removes the best candidate, the first of equals, and all that overlap it too much.
  Candidate TakeBest() {
    Candidate best = candidates_[0];
    for (uint32_t i = 1; i < candidate_count_; ++i) {
      if (candidates_[i].score > best.score) best = candidates_[i];
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < candidate_count_; ++i) {
      const Candidate other = candidates_[i];
      const bool suppressed =
          other.box == best.box ||
          IntersectionOverUnion(boxes_[best.box], boxes_[other.box]) > params_.most_overlap;
      if (!suppressed) candidates_[kept++] = other;
    }
    candidate_count_ = kept;
    return best;
  }

  void Report(uint32_t slot, const Box& box, float label, float score) {
    static_cast<Box*>(operands_[Params::kBoxes])[slot] = box;
    Output(Params::kClasses)[slot] = label;
    Output(Params::kScores)[slot] = score;
  }

  uint32_t SuppressAcrossClasses() {
    uint32_t count = 0;
    for (; count < params_.max_detections && candidate_count_ != 0; ++count) {
      const uint32_t box = TakeBest().box;
      uint32_t label = kNoClass;
      for (uint32_t i = 0; i < params_.per_box; ++i) {
        label = NextClass(box, label);
        if (label == kNoClass) break;
        Report(count * params_.per_box + i, boxes_[box], static_cast<float>(label),
               Score(box, label));
      }
    }
    return count;
  }

  // The outputs stay sorted by score as each class's survivors are inserted.
  uint32_t SuppressEachClass() {
    const auto* reported = static_cast<const Box*>(operands_[Params::kBoxes]);
    const float* scores = Output(Params::kScores);
    uint32_t count = 0;
    for (uint32_t label = 0; label < params_.classes; ++label) {
      candidate_count_ = 0;
      for (uint32_t box = 0; box < params_.boxes; ++box) Offer(box, label);
      for (uint32_t i = 0; i < params_.per_class && candidate_count_ != 0; ++i) {
        const Candidate best = TakeBest();
        if (count < params_.max_detections) {
          ++count;
        } else if (best.score <= scores[count - 1]) {
          break;
        }
        uint32_t slot = count - 1;
        for (; slot != 0 && scores[slot - 1] < best.score; --slot) {
          Report(slot, reported[slot - 1], Output(Params::kClasses)[slot - 1], scores[slot - 1]);
        }
        Report(slot, boxes_[best.box], static_cast<float>(label), best.score);
      }
    }
    return count;
  }

  const Params& params_;
  void* operands_[Params::kOperands];
  Box* boxes_;
  Candidate* candidates_;
  uint32_t candidate_count_ = 0;
};

}  // namespace

Outcome DetectObjects(Call& call) {
  Detector(call).Run();
  return Outcome::kDone;
}

}  // namespace midge::portable
