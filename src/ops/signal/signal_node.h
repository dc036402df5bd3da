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

// A signal node, with the tensors that all of them have.
class SignalNode {
 public:
  explicit SignalNode(Node& whole);

  // The option must be there. `most` is at most INT32_MAX.
  bool Read(const Option& option, uint32_t most, uint32_t& value);

  // Another input must have that type, one axis, and from `least` elements up.
  bool RequireVector(const Tensor& tensor, Type type, uint32_t least);

  bool Produce(Shape shape) { return node.Produce(output, shape); }
  // The same, for an input and an output of one axis.
  bool ProduceVector(uint32_t length);
  // The signature does not check this one's type.
  bool ProduceSecond(Type type, Shape shape = {});

  // Gives the step a state of that size.
  void KeepState(uint32_t bytes) { memory = node.State(bytes); }

  // The operands are in the order of kernels/signal_operands.h.
  template <typename Params>
  MIDGE_INLINE bool Emit(NamedKernel kernel, const Params& params) {
    return EmitStep(kernel, &params, sizeof params);
  }

  Node& node;
  const Tensor input;
  Tensor output;
  Ref memory = Ref::kAbsent;

 private:
  bool EmitStep(NamedKernel kernel, const void* params, uint16_t params_bytes);

  Ref second_output_ = Ref::kAbsent;
};

}  // namespace midge::signal_ops
