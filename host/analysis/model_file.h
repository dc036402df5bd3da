#pragma once

#include <string>

namespace midge::host {

// The bytes of the model that a user names. Every command reads its models with this.
std::string ReadModel(const std::string& path);

}  // namespace midge::host
