// Copies between two strided arrays: what every operator that only moves elements comes down to.
#pragma once

#include "kernels/call.h"

namespace midge::portable {

// Strides and offsets are in bytes. They wrap, so a step backwards is a large stride.
struct CopyAxis {
  uint32_t count;
  uint32_t from_stride;
  uint32_t to_stride;
};

// Axes go from the innermost out. The first is a run of consecutive bytes, which may be empty; the
// second, if there is one, counts rows. As a step's params, it ends after the last axis in use.
struct StridedCopy {
  static constexpr uint32_t kMaxAxes = 9;

  explicit StridedCopy(uint32_t run_bytes) { axes[0] = {run_bytes, 1, 1}; }

  // Repeats the copy so far. There must be room, though an axis that continues the last takes none.
  void Add(uint32_t count, uint32_t from_stride, uint32_t to_stride);
  // As Add, for a destination with no gaps.
  void AddDense(uint32_t count, uint32_t from_stride);
  // Swaps the source and the destination.
  void Invert();
  // Reorders the axes so that no time goes to starting short loops.
  void PreferManyRows();

  [[nodiscard]] uint32_t run_bytes() const { return axes[0].count; }
  [[nodiscard]] uint32_t stored_bytes() const {
    return static_cast<uint32_t>(sizeof *this - (kMaxAxes - rank) * sizeof(CopyAxis));
  }

  uint32_t from_offset = 0;
  uint32_t to_offset = 0;
  uint32_t rank = 1;
  CopyAxis axes[kMaxAxes];
};

// Visits every index of a copy's axes from `first_axis` out, the innermost changing fastest.
class CopyCursor {
 public:
  CopyCursor(const StridedCopy& copy, uint32_t first_axis);
  // False after the last.
  bool Advance();

  uint32_t from;
  uint32_t to;

 private:
  const StridedCopy& copy_;
  uint32_t first_axis_;
  uint32_t left_[StridedCopy::kMaxAxes];
};

// Both go in order, so a destination may overlap its source if no byte moves up.
void CopyRows(uint8_t* to, const uint8_t* from, uint32_t run_bytes, const CopyAxis& rows);
void RunCopy(uint8_t* to, const uint8_t* from, const StridedCopy& copy);

// Params: StridedCopy. Operands: source, destination.
Outcome CopyStrided(Call& call);

}  // namespace midge::portable
