#pragma once

#include <string>
#include <vector>

#include "formats/number_table.h"

namespace midge::host {

// How files become a model's inputs. Empty or zero stands for an option that was not given.
struct InputOptions {
  std::vector<std::string> paths;
  std::string resize;  // "stretch", "crop" or "pad".
  bool bgr = false;
  std::string scale;  // "LOW,HIGH" or "raw".
  std::string mean;   // One number, or one per channel, between commas.
  std::string deviation;
  size_t sample_rate = 0;
  std::string length;  // "fit" or "stream".
  std::string hop;     // Samples or rows, or milliseconds as in "20ms".
  TableOptions table;
  std::string front_end;  // A model's path.
};

}  // namespace midge::host
