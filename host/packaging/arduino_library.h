// Lays the device library out as Arduino's tools need it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "target/source_tree.h"

namespace midge::host {

// The contents by their path in the library's folder.
std::map<std::string, std::string> ArduinoLibrary(const SourceTree& sources);

// Removes what another release wrote to the folder and `library` lacks: Arduino would compile it.
void RemoveStaleFiles(const std::string& folder, const std::map<std::string, std::string>& library);

}  // namespace midge::host
