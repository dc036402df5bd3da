/* Names every operator for a resolver: midge_op_Conv2D takes all its types, and midge_op_Conv2DInt8
 * links only that form. In C++ they are midge::op::Conv2D and midge::op::Conv2DInt8. */
#ifndef MIDGE_OPS_H_
#define MIDGE_OPS_H_

#include "midge/midge.h"

#ifdef __cplusplus
extern "C" {
#endif

#define MIDGE_OP(name, signature, ...)   \
  extern const midge_op midge_op_##name; \
  __VA_ARGS__
#define MIDGE_FORM(name, form, prepare, first, second) extern const midge_op midge_op_##name##form;
#include "midge/ops/list.def"
#undef MIDGE_FORM
#undef MIDGE_OP

#ifdef __cplusplus
}

namespace midge::op {
#define MIDGE_OP(name, signature, ...)                      \
  inline constexpr const midge_op* name = &midge_op_##name; \
  __VA_ARGS__
#define MIDGE_FORM(name, form, prepare, first, second) \
  inline constexpr const midge_op* name##form = &midge_op_##name##form;
#include "midge/ops/list.def"
#undef MIDGE_FORM
#undef MIDGE_OP
}  // namespace midge::op
#endif

#endif /* MIDGE_OPS_H_ */
