#include "analysis/operator_list.h"

#include "midge/ops.h"

namespace midge::host {

const std::vector<ListedOperator>& ListedOperators() {
  struct Row {
    const char* name;
    const midge_op* op;  // Null for a form of the operator above.
    const char* prepare;
  };
  static constexpr Row kRows[] = {
#define MIDGE_OP(name, signature, ...) {#name, &midge_op_##name, nullptr}, __VA_ARGS__
#define MIDGE_FORM(name, form, prepare, first, second) {#name #form, nullptr, #prepare},
#include "midge/ops/list.def"
#undef MIDGE_FORM
#undef MIDGE_OP
  };
  static const std::vector<ListedOperator> operators = [] {
    std::vector<ListedOperator> list;
    for (const Row& row : kRows) {
      if (row.op) {
        list.push_back({row.name, row.op, {}});
      } else {
        list.back().forms.push_back({row.name, row.prepare});
      }
    }
    return list;
  }();
  return operators;
}

}  // namespace midge::host
