#include "ops/signal/checks.h"

#include "model/flex_map.h"

namespace midge::signal_ops {

bool Read(Node& node, const Option& option, uint32_t most, uint32_t& value) {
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

bool RequireVector(Node& node, const Tensor& tensor, Type type) {
  return node.RequireType(tensor, type) && node.RequireRank(tensor, 1);
}

bool ProduceExtra(Node& node, Tensor& output, Type type, Shape shape) {
  return node.RequireType(output, type) && node.Produce(output, shape);
}

}  // namespace midge::signal_ops
