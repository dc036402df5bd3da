#pragma once

#include <string>
#include <string_view>

#include "formats/array.h"

namespace midge::host {

bool HasNpyMagic(std::string_view file);

// Reads format versions 1 to 3, in either byte order and either axis order. Errors start with
// `name`.
Array DecodeNpy(std::string_view file, std::string_view name);

std::string EncodeNpy(const Array& array);

}  // namespace midge::host
