#include "cli/region_options.h"

#include <fmt/core.h>

#include "cli/text_table.h"
#include "support/text.h"

namespace midge::host {

void RegionOptions::AddTo(Subcommand& command) {
  command.Add("--regions", &sizes_, "The sizes of further memories for activations, fastest first")
      .Bytes();
  command.AddRule([this, &command] {
    if (!sizes_.empty() && command.Given("--checked")) {
      throw UsageError("--checked cannot go with --regions, because its guards lie in one arena");
    }
    if (sizes_.size() <= MIDGE_MAX_REGIONS) return;
    throw UsageError(fmt::format("--regions takes at most {} sizes", int{MIDGE_MAX_REGIONS}));
  });
}

std::vector<size_t> RegionOptions::Sizes() const {
  std::vector<size_t> sizes(sizes_.size());
  for (size_t i = 0; i < sizes.size(); ++i) sizes[i] = std::stoull(sizes_[i]);
  return sizes;
}

RegionNeeds RegionOptions::NeedsOf(const PreparedModel& model) const {
  return PlanForRegions(model, Sizes());
}

std::string RegionsText(const RegionNeeds& needs) {
  std::vector<TextRow> rows;
  for (size_t i = 0; i < needs.sizes.size(); ++i) {
    rows.push_back({fmt::format("region {}", i), Grouped(needs.used[i]),
                    fmt::format("of its {} bytes", Grouped(needs.sizes[i]))});
  }
  rows.push_back({"arena", Grouped(needs.arena_bytes),
                  needs.left_over == 0
                      ? "bytes beside the regions"
                      : fmt::format("bytes, with {} of activations that fit in no region",
                                    Grouped(needs.left_over))});
  return TextTable("<><", rows);
}

JsonObject RegionsJson(const RegionNeeds& needs) {
  return {{"with_regions", JsonObject{{"region_bytes", needs.used},
                                      {"arena_bytes", needs.arena_bytes},
                                      {"left_over_bytes", needs.left_over}}}};
}

}  // namespace midge::host
