// Joining and splitting along an axis. Each row of the whole is a row of every part in turn.
#pragma once

#include "kernels/call.h"

namespace midge::portable {

// A group of neighbouring parts. As a step's params, it ends after the last width in use.
struct PartsParams {
  static constexpr uint32_t kMaxParts = 12;

  uint32_t rows;
  uint32_t row_bytes;  // Of the whole.
  uint32_t offset;     // Of the group, in such a row.
  uint16_t count;
  uint16_t splits;  // 1 to copy from the whole to the parts.
  uint32_t widths[kMaxParts];
};

// Finishes each part before the next. Operands: the whole, then the parts.
Outcome CopyParts(Call& call);

// A tensor whose sizes are known only at run time starts with them.
inline constexpr uint32_t kVaryingHeaderBytes = 32;

struct VaryingJoinParams {
  static constexpr uint32_t kVaryingWidth = UINT32_MAX;

  uint32_t rank;
  uint32_t axis;
  uint32_t axis_stride;
  int32_t sizes[6];  // Of the whole.
  PartsParams parts;
};

// Joins parts of which some are varying, and fails unless they make up the whole.
Outcome JoinVarying(Call& call);

struct RemapColumnsParams {
  uint32_t rows;
  uint32_t row_bytes;
  uint32_t offset;
  uint32_t width;
};

// Passes one part's bytes through a table, in place. Operands: the whole, a table of 256 bytes.
Outcome RemapColumns(Call& call);

}  // namespace midge::portable
