#include "ops/helium/tables.h"

#include "kernels/helium/write_blocks.h"
#include "kernels/portable/contract.h"

namespace midge::helium {
namespace {

constexpr Scale kQuarter = {int32_t{1} << 30, -1};

constexpr bool IsVast(int64_t bias) { return bias != static_cast<int32_t>(bias); }

// Inlined, because set-up is at its deepest below it.
MIDGE_INLINE Ref EmitLayOut(Node& node, NamedKernel kernel, const BlockParams& params,
                            Weights weights, UnitScales scales, uint32_t bytes) {
  const Ref blocks = node.Scratch(bytes);
  node.SetRange(1);
  node.CountMacs(0);
  const bool emitted = node.Emit(kernel, params, weights.filter, weights.bias,
                                 NewCompactScales(node, scales, params.scale_count()), blocks);
  return emitted ? blocks : Ref::kAbsent;
}

BlockSources<UnitScales> SourcesOf(const Node& node, UnitScales scales) {
  return {node.data<int8_t>(node.input(1)), node.data<int32_t>(node.input(2)), scales};
}

}  // namespace

Scale UnitScales::operator[](uint32_t unit) const {
  if (wide_bias != nullptr && IsVast(wide_bias[unit])) return kQuarter;
  const Scale scale = scales[unit];
  if (!wide_sums) return scale;
  return {static_cast<int32_t>(portable::WideMultiplier(scale) << 16), scale.shift};
}

Ref NewCompactScales(Node& node, UnitScales scales, uint32_t count) {
  Ref ref = Ref::kAbsent;
  auto* multipliers = node.NewTable<int32_t>(CompactScales::Words(count), ref);
  if (multipliers == nullptr) return ref;
  multipliers[CompactScales::Words(count) - 1] = 0;
  auto* shifts = reinterpret_cast<int8_t*>(multipliers + count);
  for (uint32_t unit = 0; unit < count; ++unit) {
    const Scale scale = scales[unit];
    multipliers[unit] = scale.multiplier;
    shifts[unit] = static_cast<int8_t>(scale.shift);
  }
  return ref;
}

bool Weights::Known(const Node& node) const {
  const auto is_own = [&node](uint32_t index, Ref ref) {
    const Tensor own = node.input(index);
    return own.constant() && own.ref == ref;
  };
  return is_own(1, filter) && (bias == Ref::kAbsent || is_own(2, bias));
}

Ref NewProductBlocks(Node& node, const BlockParams& params, Weights weights, UnitScales scales) {
  const uint32_t count = ProductBlockCount(params.units);
  if (!node.target().compiled || !weights.Known(node)) {
    return EmitLayOut(node, MIDGE_KERNEL(helium::LayOutProductBlocks), params, weights, scales,
                      count * uint32_t{sizeof(ProductBlock)});
  }
  Ref ref = Ref::kAbsent;
  auto* table = node.NewTable<ProductBlock>(count, ref);
  if (table != nullptr) WriteProductBlocks(params, SourcesOf(node, scales), table);
  return ref;
}

Ref NewDepthwiseBlocks(Node& node, const BlockParams& params, Weights weights, UnitScales scales) {
  const uint32_t bytes = DepthwiseBlockCount(params.units) * DepthwiseBlockBytes(params.depth);
  if (!node.target().compiled || !weights.Known(node)) {
    return EmitLayOut(node, MIDGE_KERNEL(helium::LayOutDepthwiseBlocks), params, weights, scales,
                      bytes);
  }
  Ref ref = Ref::kAbsent;
  auto* table = node.NewTable<int32_t>(bytes / 4, ref);
  if (table != nullptr) WriteDepthwiseBlocks(params, SourcesOf(node, scales), table);
  return ref;
}

bool SumsFit(const Node& node, Weights weights, const BlockParams& params, uint32_t unit_step,
             uint32_t weight_step) {
  // In units of 2^15, the largest input.
  constexpr uint32_t kRoom = 65535;
  if (!weights.Known(node)) return false;
  const auto* filter = node.data<int8_t>(node.input(1));
  const auto* bias = node.data<int64_t>(node.input(2));
  for (uint32_t unit = 0; unit < params.units; ++unit) {
    const int64_t offset = bias != nullptr ? bias[unit] : 0;
    if (IsVast(offset) && params.per_channel == 0) return false;
    // A vast bias leaves no room for any weight.
    uint32_t reach =
        IsVast(offset) ? kRoom : static_cast<uint32_t>(offset < 0 ? ~offset : offset) / 32768 + 1;
    if (params.depth < kRoom / 128 && reach + 128 * params.depth <= kRoom) continue;
    for (uint32_t i = 0; i < params.depth; ++i) {
      const int8_t weight = filter[unit * unit_step + i * weight_step];
      reach += static_cast<uint32_t>(weight < 0 ? -weight : weight);
      if (reach > kRoom) return false;
    }
  }
  return true;
}

UnitScales NarrowBias(Node& node, const OutputScales& scales, int32_t output_zero_point,
                      Ref& bias) {
  const Tensor stored = node.input(2);
  const auto* values = node.data<int64_t>(stored);
  bool any_vast = false;
  for (uint32_t unit = 0; values != nullptr && unit < stored.count; ++unit) {
    any_vast = any_vast || IsVast(values[unit]);
  }
  auto* table = any_vast ? node.NewTable<int64_t>(stored.count, bias) : nullptr;
  for (uint32_t unit = 0; table != nullptr && unit < stored.count; ++unit) {
    table[unit] = values[unit];
    if (!IsVast(values[unit])) continue;
    const int32_t output =
        WrappingAdd(RequantizeWide(values[unit], scales[unit]), output_zero_point);
    table[unit] = int64_t{4} * (Clamp<int32_t>(output, INT16_MIN, INT16_MAX) - output_zero_point);
  }
  return {scales, true, values};
}

}  // namespace midge::helium
