// midge/ops/list.def, with the names that only the preprocessor sees.
#pragma once

#include <string_view>
#include <vector>

#include "midge/midge.h"

namespace midge::host {

struct ListedForm {
  std::string_view name;     // Such as "Conv2DInt8", for midge::op::Conv2DInt8.
  std::string_view prepare;  // Its function's name.
};

struct ListedOperator {
  std::string_view name;
  const midge_op* op;
  std::vector<ListedForm> forms;
};

const std::vector<ListedOperator>& ListedOperators();

}  // namespace midge::host
