// Says which buffer or variable an address falls in, or just past.
#pragma once

#include <string>
#include <vector>

#include "fault/buffer_map.h"
#include "fault/crashed_model.h"
#include "fault/firmware.h"

namespace midge::host::fault {

enum class Area { kPlan, kOtherPart, kBesideArena, kElsewhere };

struct AddressWords {
  Area area = Area::kElsewhere;
  std::vector<std::string> places;  // Such as "8 bytes into tensor 3", the narrowest first.
  std::string caveat;
};

// Any pointer may be null. `model` must be the file of `state`.
struct MemoryKnowledge {
  const crash::Record& record;
  const crash::ModelState* state;
  const CrashedModel* model;
  const Firmware* code;
  const ScratchSizes& scratch;
};

AddressWords DescribeAddress(uint32_t address, const MemoryKnowledge& known);

}  // namespace midge::host::fault
