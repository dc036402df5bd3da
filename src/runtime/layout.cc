#include "runtime/layout.h"

#include "kernels/portable/copy.h"
#include "runtime/buffer_map.h"

namespace midge {

midge_layout LayoutOf(const midge_interpreter& interpreter) {
  midge_layout layout;
  portable::FillBytes(&layout, 0, sizeof layout);
  if (!IsReady(interpreter)) return layout;
  const PlanHeader& plan = PlanOf(interpreter);
  uint8_t* const* spaces = interpreter.spaces_;
  layout.model = {spaces[kModelSpace], interpreter.model_size_ + plan.weight_bytes};
  layout.plan = {spaces[kPlanSpace], plan.plan_bytes};
  const uint32_t checker_bytes = plan.buffer_map != 0 ? MapOf(interpreter)->checker_bytes : 0;
  layout.state = {spaces[kStateSpace] - checker_bytes, checker_bytes + plan.state_bytes};
  layout.activations = {spaces[kActivationSpace], plan.activation_bytes};
  layout.source_crc = plan.source_crc;
  if (plan.regions != 0) {
    const RegionTable& table = RegionsOf(interpreter);
    for (uint32_t i = 0; i < table.count; ++i) {
      layout.regions[i] = {spaces[RegionSpace(i)], table.bytes[i]};
    }
  }
  return layout;
}

}  // namespace midge
