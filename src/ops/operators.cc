// Defines the operators of the list. The linker drops those that a firmware does not name.
#include "midge/ops.h"
#include "ops/operator.h"

namespace midge {

#define MIDGE_OP(name, signature, ...) __VA_ARGS__
#define MIDGE_FORM(name, form, prepare, first, second) bool prepare(Node&);
#include "midge/ops/list.def"
#undef MIDGE_FORM
#undef MIDGE_OP

namespace {

#define MIDGE_OP(name, signature, ...)                \
  constexpr Signature k##name##Signature = signature; \
  constexpr Form k##name##Forms[] = {__VA_ARGS__};
#define MIDGE_FORM(name, form, prepare, first, second) {prepare, {first, second}},
#include "midge/ops/list.def"
#undef MIDGE_FORM
#undef MIDGE_OP

#define MIDGE_OP(name, signature, ...) __VA_ARGS__
#define MIDGE_FORM(name, form, prepare, first, second) \
  constexpr Form k##name##form##Form = {prepare, {first, second}};
#include "midge/ops/list.def"
#undef MIDGE_FORM
#undef MIDGE_OP

}  // namespace
}  // namespace midge

#define MIDGE_OP(name, signature, ...)                                                   \
  const midge_op midge_op_##name = {&midge::k##name##Signature, midge::k##name##Forms,   \
                                    sizeof midge::k##name##Forms / sizeof(midge::Form)}; \
  __VA_ARGS__
#define MIDGE_FORM(name, form, prepare, first, second)                                             \
  const midge_op midge_op_##name##form = {&midge::k##name##Signature, &midge::k##name##form##Form, \
                                          1};
#include "midge/ops/list.def"
#undef MIDGE_FORM
#undef MIDGE_OP

midge_resolver midge_all_ops() {
  static constexpr const midge_op* kAll[] = {
#define MIDGE_OP(name, signature, ...) &midge_op_##name,
#include "midge/ops/list.def"
#undef MIDGE_OP
  };
  return {kAll, sizeof kAll / sizeof kAll[0]};  // NOLINT(bugprone-sizeof-expression)
}
