// What the signal operators' prepare functions share.
#pragma once

#include "ops/node.h"

namespace midge::signal_ops {

struct Option {
  const char* key;
  Reason lacking;
  Reason out_of_range;
  int32_t least;
};

#define MIDGE_SIGNAL_OPTION(name, key, least)                                  \
  inline constexpr char k##name##Key[] = key;                                  \
  inline constexpr Option k##name = {k##name##Key, Reason::kSignalLacks##name, \
                                     Reason::kSignalBad##name, least};
#include "ops/signal/options.def"
#undef MIDGE_SIGNAL_OPTION

// The option must be there. `most` is at most INT32_MAX.
bool Read(Node& node, const Option& option, uint32_t most, uint32_t& value);

// An input of that type with one axis.
bool RequireVector(Node& node, const Tensor& tensor, Type type);

// Produces an output after the first, whose type the signature does not check.
bool ProduceExtra(Node& node, Tensor& output, Type type, Shape shape);

}  // namespace midge::signal_ops
