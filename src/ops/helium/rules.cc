#include "ops/helium/rules.h"

#include "kernels/helium/binary.h"
#include "kernels/helium/depthwise_wide.h"
#include "kernels/helium/pool.h"

namespace midge::helium {
namespace {

NamedKernel UnlessConstant(const Node& node, NamedKernel kernel) {
  const bool second_varies = node.input_count() > 1 && !node.input(1).constant();
  return !node.input(0).constant() || second_varies ? kernel : NamedKernel{};
}

}  // namespace

NamedKernel Rules::Replace(const Node& node, Twin<portable::AddInt8> /*twin*/) {
  return UnlessConstant(node, MIDGE_KERNEL(helium::AddInt8));
}

NamedKernel Rules::Replace(const Node& node, Twin<portable::AddInt16> /*twin*/) {
  return UnlessConstant(node, MIDGE_KERNEL(helium::AddInt16));
}

NamedKernel Rules::Replace(const Node& node, Twin<portable::MulInt8> /*twin*/) {
  return UnlessConstant(node, MIDGE_KERNEL(helium::MulInt8));
}

NamedKernel Rules::Replace(const Node& node, Twin<portable::AveragePoolInt8> /*twin*/) {
  return UnlessConstant(node, MIDGE_KERNEL(helium::AveragePoolInt8));
}

NamedKernel Rules::Replace(const Node& node, Twin<portable::MaxPoolInt8> /*twin*/) {
  return UnlessConstant(node, MIDGE_KERNEL(helium::MaxPoolInt8));
}

NamedKernel Rules::Replace(const Node& node, Twin<portable::QuantizedSumInt8> /*twin*/) {
  return UnlessConstant(node, MIDGE_KERNEL(helium::QuantizedSumInt8));
}

NamedKernel Rules::Replace(const Node& node, Twin<portable::DepthwiseFloat32> /*twin*/) {
  const uint32_t channels = node.input(0).last_dim();
  if (channels < kMinWideDepthwiseChannels || node.input(1).last_dim() != channels) return {};
  return UnlessConstant(node, MIDGE_KERNEL(helium::DepthwiseFloat32));
}

}  // namespace midge::helium
