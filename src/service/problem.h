// The statuses that this folder makes.
#pragma once

#include "midge/types.h"

namespace midge::service {

enum class Problem : uint8_t {
  kNone,
#define MIDGE_PROBLEM(name, code, sentence) name,
#include "service/problems.def"
#undef MIDGE_PROBLEM
};

midge_status StatusOf(Problem problem, size_t needed = 0, size_t found = 0);
inline midge_status Success() { return StatusOf(Problem::kNone); }
inline bool Failed(const midge_status& status) { return status.code != MIDGE_OK; }

}  // namespace midge::service
