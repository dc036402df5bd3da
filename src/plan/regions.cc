// The planner decides whether a set of buffers fits a region, so overlaps count there too. It
// passes over a buffer of no bytes and leaves its offset alone, so one that is set aside keeps its
// size and its region there.
#include "plan/regions.h"

namespace midge {
namespace {

constexpr uint32_t kSizeMask = kMaxPlanBytes - 1;
constexpr uint32_t kWaiting = ~kSizeMask;
// Buffers planned in all while single ones are tried. Past it, only whole size classes are.
constexpr uint32_t kMaxTrialWork = uint32_t{1} << 16;
constexpr uint32_t kSizeClasses = 28;

class Sharer {
 public:
  Sharer(Buffers buffers, Region* regions, uint32_t count)
      : buffers_(buffers), regions_(regions), count_(count) {}

  // Returns the bytes that the rest need.
  uint32_t Assign(bool scratch_first) {
    for (uint32_t i = 0; i < count_; ++i) Recall(regions_[i].base);
    SetAside(kWaiting);
    for (uint32_t i = 0; i < count_; ++i) {
      Fill(regions_[i].capacity, scratch_first);
      SetAside(regions_[i].base);
    }
    Recall(kWaiting);
    return PlanBuffers(buffers_);
  }

  uint32_t Place(uint32_t (*plan)(Buffers)) {
    SetAside(kWaiting);
    for (Region* region = regions_; region != regions_ + count_; ++region) {
      Recall(region->base);
      region->used = plan(buffers_);
      // Only PlanBuffers has promised that they fit.
      if (region->used > region->capacity) region->used = PlanBuffers(buffers_);
      for (uint32_t i = 0; i < buffers_.size(); ++i) {
        Buffer& buffer = buffers_[i];
        if (buffer.bytes != 0) buffer.offset += region->base;
        buffer.bytes = 0;
      }
    }
    Recall(kWaiting);
    return plan(buffers_);
  }

 private:
  static bool IsAside(const Buffer& buffer, uint32_t base) {
    return buffer.bytes == 0 && (buffer.offset & ~kSizeMask) == base;
  }
  static void SetAside(Buffer& buffer, uint32_t base) {
    buffer.offset = base | buffer.bytes;
    buffer.bytes = 0;
  }

  void SetAside(uint32_t base) {
    for (uint32_t i = 0; i < buffers_.size(); ++i) {
      if (buffers_[i].bytes != 0) SetAside(buffers_[i], base);
    }
  }

  void Recall(uint32_t base) {
    for (uint32_t i = 0; i < buffers_.size(); ++i) {
      if (IsAside(buffers_[i], base)) buffers_[i].bytes = buffers_[i].offset & kSizeMask;
    }
  }

  // Takes in the waiting buffers of a group, of which none has been taken yet: all if they fit, or
  // else those that do.
  template <typename Group>
  void Offer(uint32_t capacity, Group in_group) {
    bool any = false;
    for (uint32_t i = 0; i < buffers_.size(); ++i) {
      Buffer& buffer = buffers_[i];
      if (!IsAside(buffer, kWaiting) || !in_group(buffer, buffer.offset & kSizeMask)) continue;
      buffer.bytes = buffer.offset & kSizeMask;
      any = true;
    }
    if (!any || PlanBuffers(buffers_) <= capacity) return;
    for (uint32_t i = 0; i < buffers_.size(); ++i) {
      Buffer& buffer = buffers_[i];
      if (buffer.bytes != 0 && in_group(buffer, buffer.bytes)) SetAside(buffer, kWaiting);
    }
    for (uint32_t i = 0; i < buffers_.size() && work_ < kMaxTrialWork; ++i) {
      Buffer& buffer = buffers_[i];
      const uint32_t bytes = buffer.offset & kSizeMask;
      if (!IsAside(buffer, kWaiting) || bytes > capacity || !in_group(buffer, bytes)) continue;
      buffer.bytes = bytes;
      work_ += buffers_.size();
      if (PlanBuffers(buffers_) > capacity) SetAside(buffer, kWaiting);
    }
  }

  void Fill(uint32_t capacity, bool scratch_first) {
    Recall(kWaiting);
    if (PlanBuffers(buffers_) <= capacity) return;
    SetAside(kWaiting);
    const auto goes_first = [scratch_first](const Buffer& buffer, uint32_t /*bytes*/) {
      return scratch_first && buffer.first == buffer.last;
    };
    Offer(capacity, goes_first);
    for (uint32_t size_class = kSizeClasses; size_class-- != 0;) {
      Offer(capacity, [&](const Buffer& buffer, uint32_t bytes) {
        return bytes >> size_class == 1 && !goes_first(buffer, bytes);
      });
    }
  }

  Buffers buffers_;
  Region* regions_;
  uint32_t count_;
  uint32_t work_ = 0;
};

}  // namespace

uint32_t PlanRegions(Buffers buffers, Region* regions, uint32_t count, uint32_t (*plan)(Buffers)) {
  const auto assign = [&](bool scratch_first) {
    return Sharer(buffers, regions, count).Assign(scratch_first);
  };
  // Scratch can keep a large buffer out of the only region that would hold it.
  const uint32_t rest = assign(true);
  if (rest != 0 && assign(false) >= rest) assign(true);
  return Sharer(buffers, regions, count).Place(plan);
}

}  // namespace midge
