// Every command reads its models with this.
#pragma once

#include <string>
#include <string_view>

namespace midge::host {

struct ModelFile {
  std::string bytes;
  // The name of the C array that held them, if its declaration asks for no alignment.
  std::string unaligned_array = {};
};

// `path` names a .tflite file, or C source that holds one as an array. Where it holds several,
// FILE:NAME or FILE:LINE chooses. A length in the source that disagrees is noted on standard error.
ModelFile ReadModelFile(const std::string& path);
std::string ReadModel(const std::string& path);

// Whether bytes 4 to 7 are "TFL3".
bool HasModelIdentifier(std::string_view bytes);

}  // namespace midge::host
