// Plans a model again as the device did, to learn where its buffers lay.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/model_facts.h"
#include "diagnose/crash_format.h"
#include "fault/crashed_model.h"

namespace midge::host::fault {

// The scratch bytes that each custom operator asks for, by its name.
using ScratchSizes = std::map<std::string, uint32_t>;

struct BufferMap {
  std::vector<BufferFacts> buffers;
  std::vector<uint32_t> step_times;  // By midge_step's index, as the buffers count time.
  ScratchSizes assumed;              // For the custom operators whose scratch was not given.
};

// Nothing if no plan that the host can make has the sizes that the record gives.
std::optional<BufferMap> MapBuffers(const CrashedModel& model, const crash::Record& record,
                                    const crash::ModelState& state, const ScratchSizes& scratch);

}  // namespace midge::host::fault
