// Lets the target's instruction set take a layer before the DSP and portable kernels see it. On a
// device the target is a constant, so the other instruction sets cost nothing.
#pragma once

#include "ops/helium/rules.h"
#include "ops/scalar/rules.h"

// Returns from the calling prepare function, unless the rules decline the layer.
#define MIDGE_OFFER(node, ...)                                          \
  do {                                                                  \
    const Packing offer = OfferToIsa(node, __VA_ARGS__);                \
    if (offer != Packing::kDeclined) return offer == Packing::kEmitted; \
  } while (false)

namespace midge {

template <typename Use>
MIDGE_INLINE auto WithRulesOf(Isa isa, Use use) {
  if (isa == Isa::kHelium) return use(helium::Rules{});
  if (isa == Isa::kThumb1 || isa == Isa::kRv32) return use(scalar::Rules{});
  return use(DecliningRules{});
}

template <typename... Layer>
MIDGE_INLINE Packing OfferToIsa(Node& node, const Layer&... layer) {
  return WithRulesOf(node.target().isa, [&](auto rules) { return rules.Offer(node, layer...); });
}

// The instruction set's replacement for a portable kernel; it may have no function.
template <Kernel kTwin>
MIDGE_INLINE NamedKernel ReplacementFor(const Node& node) {
  return WithRulesOf(node.target().isa,
                     [&](auto rules) { return rules.Replace(node, Twin<kTwin>{}); });
}

}  // namespace midge
