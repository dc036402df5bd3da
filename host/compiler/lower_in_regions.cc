#include "compiler/lower_in_regions.h"

#include "runtime/lowering.h"
#include "runtime/regions.h"
#include "runtime/resolver.h"

namespace midge::host {
namespace {

class SizedRegions final : public Extension {
 public:
  explicit SizedRegions(RegionList regions) : regions_(regions) {}

  const midge_op* Resolve(Lowering& lowering, Tables tensors, Table node, uint32_t& form) override {
    return midge::Resolve(lowering.config.resolver, lowering.model, tensors, node, form);
  }
  uint32_t PlanActivations(Lowering& lowering) override {
    return regions_.Plan(lowering,
                         lowering.settings.target.compiled ? PlanBuffersAtLength : PlanBuffers);
  }

 private:
  RegionList regions_;
};

}  // namespace

std::unique_ptr<Lowered> LowerInRegions(std::string_view file, LoweringOptions options,
                                        const std::vector<size_t>& sizes) {
  std::vector<midge_span> spans(sizes.size());
  for (size_t i = 0; i < sizes.size(); ++i) spans[i] = {nullptr, sizes[i]};
  SizedRegions extension({spans.data(), spans.size(), 0});
  options.settings.extension = &extension;
  return std::make_unique<Lowered>(file, options);
}

}  // namespace midge::host
