#include "ops/recurrent/checks.h"

namespace midge {

bool RequireMatrix(Node& node, const Tensor& tensor, Type type, uint32_t rows, uint32_t columns) {
  return node.RequireType(tensor, type) && node.RequireRank(tensor, 2) &&
         node.RequireSize(tensor, 0, rows) && node.RequireSize(tensor, 1, columns);
}

bool RequireState(Node& node, const Tensor& tensor, Type type, uint32_t batches, uint32_t columns) {
  return RequireMatrix(node, tensor, type, batches, columns) &&
         (tensor.variable() || node.Fail(Reason::kNotVariable, tensor));
}

}  // namespace midge
