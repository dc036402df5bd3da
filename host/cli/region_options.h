// --regions, for the commands that plan memory.
#pragma once

#include <string>
#include <vector>

#include "analysis/region_needs.h"
#include "cli/subcommand.h"
#include "support/json.h"

namespace midge::host {

class RegionOptions {
 public:
  void AddTo(Subcommand& command);
  [[nodiscard]] bool given() const { return !sizes_.empty(); }
  [[nodiscard]] std::vector<size_t> Sizes() const;
  [[nodiscard]] RegionNeeds NeedsOf(const PreparedModel& model) const;

 private:
  std::vector<std::string> sizes_;
};

std::string RegionsText(const RegionNeeds& needs);
JsonObject RegionsJson(const RegionNeeds& needs);

}  // namespace midge::host
