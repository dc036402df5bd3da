// What the project's own layers can ask of a set-up, beyond the public options.
#pragma once

#include <stdint.h>

#include "ops/target.h"

namespace midge {

class Extension;
class Recorder;

struct Settings {
  // These two are honoured only under MIDGE_HOST_TOOLS.
  Target target;
  Recorder* recorder = nullptr;
  Extension* extension = nullptr;
  // A set-up that succeeds prepares each node once, at the cost of more stack and time. Always so
  // with a recorder.
  bool single_attempt = false;
  // No output overlaps an input of its node.
  bool no_overlap = false;
  // Unused bytes after each buffer in the activations; a multiple of 16.
  uint8_t guard_bytes = 0;
};

}  // namespace midge
