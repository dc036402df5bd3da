// Finds the operator, and the form of it, that takes a node.
#pragma once

#include <stdint.h>

#include "midge/midge.h"
#include "model/model.h"
#include "ops/operator.h"

namespace midge {

inline constexpr uint32_t kMaxOperatorCodes = 512;
inline constexpr uint32_t kMaxSubgraphs = 1024;
inline constexpr uint32_t kMaxTensors = 250000;
// Set-up counts a subgraph's nodes at each call, and a few more for each call itself.
inline constexpr uint32_t kMaxNodes = 65000;
inline constexpr uint32_t kMaxNesting = 8;

bool SameOperator(const Signature& signature, const OperatorCode& code);

// The type of the node's tensor in that slot, or Type::kAbsent.
Type TypeIn(Model& model, Tables tensors, Table node, Slot slot);

// False if no form of the operator takes the node's types.
bool ChooseForm(const midge_op& op, Model& model, Tables tensors, Table node, uint32_t& form);

// Null if no operator of the resolver takes the node's code, version and types.
const midge_op* Resolve(const midge_resolver& resolver, Model& model, Tables tensors, Table node,
                        uint32_t& form);

// The resolver's operator for kCompressionMetadata, or null.
const midge_op* FindDecompressor(const midge_resolver& resolver);

}  // namespace midge
