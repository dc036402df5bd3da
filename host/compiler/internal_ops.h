// The operators that only the compiler has: those that its passes make, and users' functions.
#pragma once

#include <array>
#include <deque>
#include <string>
#include <vector>

#include "compiler/graph.h"
#include "midge/midge.h"
#include "ops/operator.h"

namespace midge::host {

// For each value of a byte's bits, the result's bits.
using ByteTable = std::array<uint8_t, 256>;

GraphNode TableNode(const ByteTable& table, TensorId input, TensorId output);
bool IsTableNode(const GraphNode& node);

// The output is `source` less its first `skipped_bytes`, cut to leave room for `appended`, and then
// that. `appended` may be kNoTensor.
GraphNode SpliceNode(TensorId source, size_t skipped_bytes, TensorId appended, TensorId output);

// Null for an operator that the user supplies.
const Signature* SignatureOf(const GraphNode& node);

// A step's kernel is named this, and then the custom operator's name, if it calls a user's
// function.
inline constexpr std::string_view kUserKernelPrefix = "user ";

// Every operator of the library, and those of the compiler that are asked for.
class CompilerResolver {
 public:
  struct Extras {
    bool for_passes;
    bool for_user_functions;  // One for each custom operator of the model that is still unknown.
  };

  CompilerResolver(Model model, Extras extras);
  CompilerResolver(const CompilerResolver&) = delete;
  CompilerResolver& operator=(const CompilerResolver&) = delete;

  midge_resolver get() const { return {ops_.data(), ops_.size()}; }

  // The midge_op comes first, so that a prepare function can find the rest.
  struct UserOperator {
    midge_op op;
    Signature signature;
    const char* kernel_name;
  };

 private:
  std::deque<std::string> names_;
  std::deque<UserOperator> user_operators_;
  std::vector<const midge_op*> ops_;
};

}  // namespace midge::host
