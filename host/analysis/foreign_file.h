// Tells what a file is that was given as a model by mistake.
#pragma once

#include <string>
#include <string_view>

namespace midge::host {

// Each fails with the remedy if it knows the kind. The file has no model's identifier.
void RefuseForeignFile(const std::string& path, std::string_view content);
void RefuseForeignFolder(const std::string& path);

}  // namespace midge::host
