// What the headers of a compiled and of an embedded model share, so that one application takes
// either.
#pragma once

#include <string>
#include <string_view>

#include "analysis/model_facts.h"

namespace midge::host {

// The declarations with C linkage, in an include guard. `origin` is the first line's comment.
std::string CHeader(std::string_view origin, const std::string& name, std::string_view included,
                    std::string_view declarations);

// The macros for the count, type, shape and quantisation of the inputs and outputs.
std::string PortConstants(const std::string& prefix, const ModelFacts& facts);

// The calls that take an instance after its init: declared, or as inline calls of the interpreter.
std::string CallDeclarations(const std::string& name);
std::string CallsOfInterpreter(const std::string& name);

}  // namespace midge::host
