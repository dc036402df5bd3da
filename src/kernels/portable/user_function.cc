#include "kernels/portable/user_function.h"

namespace midge::portable {

static_assert(sizeof(midge_tensor) <= kUserViewBytes);

Outcome CallUserFunction(Call& call, UserFunction function) {
  const auto& params = call.params<UserFunctionParams>();
  const auto* tensors = reinterpret_cast<const UserTensor*>(&params + 1);
  auto* views = call.operand<midge_tensor>(0);
  for (uint32_t i = 0; i < params.input_count + params.output_count; ++i) {
    const UserTensor& tensor = tensors[i];
    views[i] = {call.operand<uint8_t>(2 + i),         tensor.bytes, tensor.dims,      tensor.rank,
                static_cast<midge_type>(tensor.type), tensor.scale, tensor.zero_point};
  }
  const int status =
      function(views, params.input_count, views + params.input_count, params.output_count,
               call.operand<const uint8_t>(1), params.options_bytes);
  return status == 0 ? Outcome::kDone : call.Fail(Outcome::kCustomFailed, 0, status);
}

}  // namespace midge::portable
