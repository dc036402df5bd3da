#include "analysis/model_file.h"

#include "support/files.h"

namespace midge::host {

std::string ReadModel(const std::string& path) { return ReadFile(path); }

}  // namespace midge::host
