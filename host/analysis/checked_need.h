// How much arena a model would need in checked mode.
#pragma once

#include <optional>
#include <string>

#include "analysis/prepared_model.h"

namespace midge::host {

// Nothing if that would pass one of set-up's limits.
std::optional<size_t> CheckedArenaBytes(const PreparedModel& model);

// One line, which compares that with the model's own arena.
std::string CheckedNeedText(const PreparedModel& model, std::optional<size_t> checked_bytes);

}  // namespace midge::host
