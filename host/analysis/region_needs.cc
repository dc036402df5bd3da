#include "analysis/region_needs.h"

#include "compiler/compile.h"
#include "compiler/lower_in_regions.h"
#include "runtime/invoke.h"

namespace midge::host {

RegionNeeds PlanForRegions(const PreparedModel& model, const std::vector<size_t>& sizes) {
  const SetUpOptions& options = model.options();
  RegionNeeds needs = {sizes, {}, 0, 0};
  const auto read = [&](const PlanHeader& header, const RegionTable& table) {
    needs.used.assign(table.bytes, table.bytes + table.count);
    needs.arena_bytes = header.arena_bytes;
    needs.left_over = header.activation_bytes;
  };
  if (options.compile && options.compile->regions == sizes) {
    read(model.image()->header, model.image()->regions);
  } else if (options.compile) {
    CompileOptions compile = *options.compile;
    compile.regions = sizes;
    const Image image = Compile(model.file(), {options.isa}, options.max_loop_turns, compile);
    read(image.header, image.regions);
  } else {
    LoweringOptions lowering = {{}, options.max_loop_turns, false};
    lowering.settings.target.isa = options.isa;
    const auto lowered = LowerInRegions(model.file(), lowering, sizes);
    read(PlanOf(lowered->interpreter()), RegionsOf(lowered->interpreter()));
  }
  return needs;
}

}  // namespace midge::host
