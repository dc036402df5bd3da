// Whose code the core was in: a model that is inside an invoke may have been interrupted.
#pragma once

#include <optional>

#include "fault/processor_fault.h"

namespace midge::host::fault {

enum class Culprit { kNode, kRuntime, kInterrupt, kOtherTask, kApplication };

struct Blame {
  Culprit culprit;
  // The model that was inside an invoke; or else the last one to have had an event.
  std::optional<size_t> model;
};

Blame FindBlame(const crash::Record& record, const ProcessorFault& fault, const Firmware* code);

// Oldest first.
std::vector<crash::Event> LastEvents(const crash::Record& record);

}  // namespace midge::host::fault
