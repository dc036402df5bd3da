// What --checked adds to a compiled model's sources. Each gives nothing for any other model.
#pragma once

#include "compiler/emit.h"

namespace midge::host {

// The library's headers that the plan then includes.
std::vector<std::string> CheckedHeaders(const CompiledSource& model);

// On top of StackNeed.
size_t CheckedStackBytes(const Image& image);

std::string CheckedDeclarations(const CompiledSource& model);
std::string CheckedDefinitions(const CompiledSource& model);

}  // namespace midge::host
