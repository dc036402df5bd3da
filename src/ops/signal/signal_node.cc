#include "ops/signal/signal_node.h"

#include "kernels/signal_operands.h"
#include "model/flex_map.h"

namespace midge::signal_ops {

SignalNode::SignalNode(Node& whole) : node(whole), input(whole.input(0)), output(whole.output(0)) {}

bool SignalNode::Read(const Option& option, uint32_t most, uint32_t& value) {
  const Vector<uint8_t> bytes = node.custom_options();
  FlexMap map(bytes.begin(), bytes.size());
  const bool present = map.Has(option.key);
  const int32_t found = map.Int(option.key);
  if (map.damaged()) {
    return node.Fail(Reason::kOptionsNotNumbers, FlexMap::kMaxEntries,
                     static_cast<int32_t>(bytes.size()));
  }
  if (!present) return node.Fail(option.lacking);
  value = static_cast<uint32_t>(found);
  return (found >= option.least && value <= most) ||
         node.Fail(option.out_of_range, static_cast<int32_t>(most), found);
}

bool SignalNode::RequireVector(const Tensor& tensor, Type type, uint32_t least) {
  MIDGE_TRY(node.RequireType(tensor, type) && node.RequireRank(tensor, 1));
  return tensor.count >= least || node.Fail(Reason::kSignalTableTooShort, tensor,
                                            static_cast<int32_t>(least), tensor.shape[0]);
}

bool SignalNode::ProduceVector(uint32_t length) {
  Dims shape;
  shape.Append(static_cast<int32_t>(length));
  return node.RequireRank(input, 1) && Produce(shape);
}

bool SignalNode::ProduceSecond(Type type, Shape shape) {
  Tensor second = node.output(1);
  MIDGE_TRY(node.RequireType(second, type) && node.Produce(second, shape));
  second_output_ = second;
  return true;
}

bool SignalNode::EmitStep(NamedKernel kernel, const void* params, uint16_t params_bytes) {
  Ref operands[signal_operand::kMost] = {input, output, second_output_, memory};
  uint16_t count = signal_operand::kSecondInput;
  for (uint32_t i = 1; i < node.input_count(); ++i) operands[count++] = node.input(i);
  return node.EmitStep(kernel, params, operands, {params_bytes, count});
}

}  // namespace midge::signal_ops
