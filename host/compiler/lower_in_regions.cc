#include "compiler/lower_in_regions.h"

#include "runtime/regions.h"

namespace midge::host {

std::unique_ptr<Lowered> LowerInRegions(std::string_view file, LoweringOptions options,
                                        const std::vector<size_t>& sizes) {
  std::vector<midge_span> spans(sizes.size());
  for (size_t i = 0; i < sizes.size(); ++i) spans[i] = {nullptr, sizes[i]};
  RegionExtension extension({spans.data(), spans.size(), 0});
  options.settings.extension = &extension;
  return std::make_unique<Lowered>(file, options);
}

}  // namespace midge::host
