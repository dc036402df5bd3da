#pragma once

#include <initializer_list>

#include "tensorflow/lite/kernels/internal/compatibility.h"

namespace tflite {

class RuntimeShape {
 public:
  static constexpr int kMaxSmallSize = 6;

  RuntimeShape() = default;
  explicit RuntimeShape(int rank, int32_t size = 0) {
    Resize(rank);
    for (int axis = 0; axis < rank; ++axis) sizes_[axis] = size;
  }
  template <typename Size>
  RuntimeShape(int rank, const Size* sizes) {
    ReplaceWith(rank, sizes);
  }
  RuntimeShape(std::initializer_list<int> sizes) {
    ReplaceWith(static_cast<int>(sizes.size()), sizes.begin());
  }

  // With leading axes of size 1.
  static RuntimeShape ExtendedShape(int rank, const RuntimeShape& shape) {
    TFLITE_CHECK_GE(rank, shape.rank_);
    RuntimeShape result(rank, int32_t{1});
    for (int back = 1; back <= shape.rank_; ++back) {
      result.sizes_[rank - back] = shape.sizes_[shape.rank_ - back];
    }
    return result;
  }

  int32_t DimensionsCount() const { return rank_; }
  int32_t Dims(int axis) const { return sizes_[axis]; }
  void SetDim(int axis, int32_t size) { sizes_[axis] = size; }
  int32_t* DimsData() { return sizes_; }
  const int32_t* DimsData() const { return sizes_; }
  const int32_t* DimsDataUpTo5D() const { return sizes_; }

  int FlatSize() const {
    int count = 1;
    for (int axis = 0; axis < rank_; ++axis) count *= sizes_[axis];
    return count;
  }

  void Resize(int rank) {
    TFLITE_CHECK(rank >= 0 && rank <= kMaxSmallSize);
    rank_ = rank;
  }
  template <typename Size>
  void ReplaceWith(int rank, const Size* sizes) {
    Resize(rank);
    for (int axis = 0; axis < rank; ++axis) sizes_[axis] = sizes[axis];
  }

  bool operator==(const RuntimeShape& other) const {
    bool same = rank_ == other.rank_;
    for (int axis = 0; same && axis < rank_; ++axis) same = sizes_[axis] == other.sizes_[axis];
    return same;
  }
  bool operator!=(const RuntimeShape& other) const { return !(*this == other); }

 private:
  int32_t rank_ = 0;
  int32_t sizes_[kMaxSmallSize] = {};
};

inline int Offset(const RuntimeShape& shape, int i0, int i1, int i2, int i3) {
  return ((i0 * shape.Dims(1) + i1) * shape.Dims(2) + i2) * shape.Dims(3) + i3;
}

inline int MatchingDim(const RuntimeShape& a, int axis_a, const RuntimeShape& b, int axis_b) {
  TFLITE_DCHECK_EQ(a.Dims(axis_a), b.Dims(axis_b));
  return a.Dims(axis_a) < b.Dims(axis_b) ? a.Dims(axis_a) : b.Dims(axis_b);
}

inline int MatchingFlatSize(const RuntimeShape& shape) { return shape.FlatSize(); }

template <typename... Shapes>
int MatchingFlatSize(const RuntimeShape& a, const RuntimeShape& b, const Shapes&... rest) {
  TFLITE_DCHECK_EQ(a.FlatSize(), b.FlatSize());
  return MatchingFlatSize(b, rest...);
}

inline int FlatSizeSkipDim(const RuntimeShape& shape, int skipped) {
  int count = 1;
  for (int axis = 0; axis < shape.DimensionsCount(); ++axis) {
    if (axis != skipped) count *= shape.Dims(axis);
  }
  return count;
}

inline int MatchingFlatSizeSkipDim(const RuntimeShape& a, int skipped, const RuntimeShape& b) {
  TFLITE_DCHECK_EQ(FlatSizeSkipDim(a, skipped), FlatSizeSkipDim(b, skipped));
  return FlatSizeSkipDim(a, skipped);
}

}  // namespace tflite
