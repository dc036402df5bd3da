#include "kernels/portable/pad.h"

#include "kernels/portable/copy.h"

namespace midge::portable {

Outcome Pad(Call& call) {
  const auto& params = call.params<PadParams>();
  const StridedCopy& copy = params.copy;
  auto* output = call.operand<uint8_t>(1);
  const uint32_t run = copy.run_bytes();
  uint32_t written = 0;
  if (run != 0) {
    RunCopy(output, call.operand<const uint8_t>(0), copy);
    CopyCursor plane(copy, 2);
    do {
      FillBytes(output + written, params.pattern, plane.to - written);
      written = plane.to + run;
      if (copy.rank > 1) {
        // The gap after the first row is the source of the other gaps.
        const uint32_t gaps = copy.axes[1].count - 1, stride = copy.axes[1].to_stride;
        FillBytes(output + written, params.pattern, stride - run);
        if (gaps > 1)
          CopyRows(output + written + stride, output + written, stride - run,
                   {gaps - 1, 0, stride});
        written += gaps * stride;
      }
    } while (plane.Advance());
  }
  FillBytes(output + written, params.pattern, params.output_bytes - written);
  return Outcome::kDone;
}

}  // namespace midge::portable
