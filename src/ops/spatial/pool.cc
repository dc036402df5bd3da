// AVERAGE_POOL_2D, MAX_POOL_2D and L2_POOL_2D.
#include "kernels/portable/pool.h"

#include "kernels/dsp/pool.h"
#include "ops/isa_rules.h"
#include "ops/matrix/window.h"
#include "ops/pace.h"
#include "ops/quantization.h"
#include "ops/spatial/same_levels.h"

namespace midge {
namespace {

enum Field : uint32_t { kWindowWidth = 3, kWindowHeight, kActivation };

// Checks the node, produces its output, and declares the step's range and overlap.
bool CheckPool(Node& node, const Tensor& input, Tensor& output, Window& window) {
  MIDGE_TRY(ReadWindow(node, input, node.Option<int32_t>(kWindowHeight),
                       node.Option<int32_t>(kWindowWidth), kNoDilation, window));
  MIDGE_TRY(RequireSameLevels(node, input, output));
  const uint32_t channels = input.dim(3);
  MIDGE_TRY(ProduceImage(node, output, input.dim(0), window, channels));
  const uint32_t pixel_bytes = channels * input.element_bytes();
  node.AllowOverlap(output, input,
                    WindowLead(window, input.dim(0), pixel_bytes, pixel_bytes) + pixel_bytes);
  // The tuned kernels are fast enough for the guess from the operands' sizes.
  const auto taps = static_cast<uint32_t>(Min(window.y.taps, window.y.input) *
                                          Min(window.x.taps, window.x.input));
  const Effort effort = input.type == Type::kFloat32 ? Effort::kInteger : Effort::kBits;
  node.SetRange(output.count / channels,
                node.target().has_dsp() ? 0 : channels * taps * CyclesOf(node.target(), effort));
  return true;
}

bool PrepareIntegerPool(Node& node, NamedKernel kernel) {
  const Tensor input = node.input(0);
  Tensor output = node.output(0);
  PoolParams<int32_t> params;
  Range<int32_t> range;
  MIDGE_TRY(CheckPool(node, input, output, params.window));
  MIDGE_TRY(ActivationRange(node, kActivation, output, range));
  params.channels = input.dim(3);
  params.min = range.min;
  params.max = range.max;
  return node.Emit(kernel, params, input, output);
}

bool PrepareFloatPool(Node& node, NamedKernel kernel) {
  const Tensor input = node.input(0);
  Tensor output = node.output(0);
  PoolParams<float> params;
  Range<float> range;
  MIDGE_TRY(CheckPool(node, input, output, params.window));
  MIDGE_TRY(ActivationRange(node, kActivation, range));
  params.channels = input.dim(3);
  params.min = range.min;
  params.max = range.max;
  return node.Emit(kernel, params, input, output);
}

MIDGE_NOINLINE bool HasWordOfChannels(const Node& node) {
  return node.input(0).last_dim() >= dsp::kMinPoolChannels;
}

MIDGE_INLINE bool UsesDsp(const Node& node) {
  return node.target().has_dsp() && HasWordOfChannels(node);
}

}  // namespace

bool PrepareAveragePoolInt8(Node& node) {
  const NamedKernel own = ReplacementFor<portable::AveragePoolInt8>(node);
  if (own.function != nullptr) return PrepareIntegerPool(node, own);
  return PrepareIntegerPool(node, UsesDsp(node) ? MIDGE_KERNEL(dsp::AveragePoolInt8)
                                                : MIDGE_KERNEL(portable::AveragePoolInt8));
}

bool PrepareAveragePoolUint8(Node& node) {
  return PrepareIntegerPool(node, MIDGE_KERNEL(portable::AveragePoolUint8));
}

bool PrepareAveragePoolInt16(Node& node) {
  return PrepareIntegerPool(node, MIDGE_KERNEL(portable::AveragePoolInt16));
}

bool PrepareAveragePoolFloat32(Node& node) {
  return PrepareFloatPool(node, MIDGE_KERNEL(portable::AveragePoolFloat32));
}

bool PrepareMaxPoolInt8(Node& node) {
  const NamedKernel own = ReplacementFor<portable::MaxPoolInt8>(node);
  if (own.function != nullptr) return PrepareIntegerPool(node, own);
  return PrepareIntegerPool(
      node, UsesDsp(node) ? MIDGE_KERNEL(dsp::MaxPoolInt8) : MIDGE_KERNEL(portable::MaxPoolInt8));
}

bool PrepareMaxPoolUint8(Node& node) {
  return PrepareIntegerPool(node, MIDGE_KERNEL(portable::MaxPoolUint8));
}

bool PrepareMaxPoolInt16(Node& node) {
  return PrepareIntegerPool(node, MIDGE_KERNEL(portable::MaxPoolInt16));
}

bool PrepareMaxPoolFloat32(Node& node) {
  return PrepareFloatPool(node, MIDGE_KERNEL(portable::MaxPoolFloat32));
}

bool PrepareL2PoolFloat32(Node& node) {
  return PrepareFloatPool(node, MIDGE_KERNEL(portable::L2PoolFloat32));
}

}  // namespace midge
