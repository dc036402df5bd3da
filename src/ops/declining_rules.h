// The base of each instruction set's rules: whatever they do not name, they decline.
#pragma once

#include "ops/node.h"

namespace midge {

struct ConvInt8Params;
struct DenseInt8Params;
struct Int8Layer;
struct IntegerDepthwise;

// What came of offering a layer to a family of kernels. To decline is to leave the node untouched.
enum class Packing : uint8_t { kDeclined, kEmitted, kFailed };

inline Packing PackingOf(bool emitted) { return emitted ? Packing::kEmitted : Packing::kFailed; }

// Names a portable kernel as a type, so that a firmware links only the replacements that it uses.
template <Kernel kKernel>
struct Twin {};

struct DecliningRules {
  // Takes a checked layer whose output has been produced, and emits its steps.
  template <typename... Layer>
  static constexpr Packing Offer(Node& /*node*/, const Layer&... /*layer*/) {
    return Packing::kDeclined;
  }

  // A kernel with the twin's params, operands, range and overlap; or one with no function. The
  // node has not been checked yet, beyond its signature.
  template <Kernel kKernel>
  static constexpr NamedKernel Replace(const Node& /*node*/, Twin<kKernel> /*twin*/) {
    return {};
  }
};

}  // namespace midge
