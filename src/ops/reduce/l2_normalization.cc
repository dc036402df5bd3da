// L2_NORMALIZATION. As in TFLM, a quantised output's stored scale and zero point are not read.
#include "kernels/portable/l2_normalize.h"
#include "ops/node.h"

namespace midge {
namespace {

constexpr uint32_t kActivationField = 0;

bool PrepareL2Normalization(Node& node, NamedKernel kernel) {
  const Tensor input = node.input(0);
  Tensor output = node.output(0);
  const auto activation = node.Option<int8_t>(kActivationField);
  if (activation != 0) return node.Fail(Reason::kNormalizationActivation, 0, activation);
  MIDGE_TRY(node.Produce(output, input.shape));
  node.AllowOverlap(output, input, 0);
  const portable::L2NormalizeParams params = {input.count, input.last_dim(), input.zero_point};
  return node.Emit(kernel, params, input, output);
}

}  // namespace

bool PrepareL2NormalizationInt8(Node& node) {
  return PrepareL2Normalization(node, MIDGE_KERNEL(portable::L2NormalizeInt8));
}

bool PrepareL2NormalizationUint8(Node& node) {
  return PrepareL2Normalization(node, MIDGE_KERNEL(portable::L2NormalizeUint8));
}

bool PrepareL2NormalizationFloat32(Node& node) {
  return PrepareL2Normalization(node, MIDGE_KERNEL(portable::L2NormalizeFloat32));
}

}  // namespace midge
