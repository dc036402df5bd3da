// Which framework a trained model needs, and which Python has it.
#pragma once

#include <string>

namespace midge::host {

enum class Framework { kKeras, kTorch };

struct TrainedModel {
  std::string path;
  std::string function;  // What follows the colon in "model.py:build".
  Framework framework = Framework::kKeras;
};

// Fails at once for a file that no framework could load.
TrainedModel IdentifyModel(const std::string& argument);

// `chosen` if it is not empty; else the first of $MIDGE_PYTHON, the python3 beside this program and
// the one on PATH that has the framework. The failure gives the line that installs it.
std::string FindPython(Framework framework, const std::string& chosen);

}  // namespace midge::host
