#include "runtime/regions.h"

#include "kernels/fixed_point.h"
#include "plan/regions.h"
#include "runtime/apart.h"
#include "runtime/interpreter.h"
#include "runtime/lowering.h"
#include "runtime/resolver.h"

namespace midge {
namespace {

uint32_t CountBits(uint32_t mask) {
  uint32_t count = 0;
  for (; mask != 0; mask &= mask - 1) ++count;
  return count;
}

}  // namespace

const midge_op* RegionExtension::Resolve(Lowering& lowering, Tables tensors, Table node,
                                         uint32_t& form) {
  return midge::Resolve(lowering.config.resolver, lowering.model, tensors, node, form);
}

midge_status RegionList::Check(midge_span arena) const {
  const uint32_t limit = Min<uint32_t>(
      MIDGE_MAX_REGIONS, MIDGE_MAX_BOUND_TENSORS - Min<uint32_t>(taken_, MIDGE_MAX_BOUND_TENSORS));
  if (count_ > limit) {
    return StatusOf(Reason::kTooManyRegions, static_cast<int32_t>(limit),
                    static_cast<int32_t>(Min<size_t>(count_, INT32_MAX)));
  }
  return CheckApart(regions_, count_, arena);
}

uint32_t RegionList::Plan(Lowering& lowering) const {
  Arena& arena = lowering.arena;
  auto* table = reinterpret_cast<RegionTable*>(arena.Allocate(sizeof(RegionTable), 4, false));
  if (!arena.has_workspace() || arena.exhausted()) return arena.buffer_bytes();

  const auto count = static_cast<uint32_t>(count_);
  Region regions[MIDGE_MAX_REGIONS];
  for (uint32_t i = 0; i < MIDGE_MAX_REGIONS; ++i) {
    regions[i] = {0, RegionSpace(i) << kOffsetBits, 0};
    if (i >= count) continue;
    const auto start = reinterpret_cast<uintptr_t>(regions_[i].start);
    const size_t slack = Min<size_t>(-start % kArenaAlignment, regions_[i].bytes);
    regions[i].capacity = static_cast<uint32_t>(Min<size_t>(regions_[i].bytes - slack, kMaxOffset));
    if (start == 0) continue;
    lowering.interpreter.spaces_[RegionSpace(i)] = static_cast<uint8_t*>(regions_[i].start) + slack;
  }
  const uint32_t rest = PlanRegions(arena.buffers(), regions, count, lowering.planner());
  if (table != nullptr) {
    table->count = count;
    for (uint32_t i = 0; i < MIDGE_MAX_REGIONS; ++i) table->bytes[i] = regions[i].used;
    arena.At<PlanHeader>(0).regions = OffsetOf(arena.RefOf(table));
  }
  return rest;
}

}  // namespace midge

midge_status midge_setup_regions(midge_interpreter* interpreter, const midge_config* config,
                                 const midge_span* regions, size_t region_count) {
  using namespace midge;
  if (!TryEnter(interpreter->entry_)) return StatusOf(InvokeReason::kBusy);
  const midge_options& options = config->options;
  const RegionList list(regions, region_count,
                        CountBits(options.bound_inputs) + CountBits(options.bound_outputs));
  Clear(*interpreter);
  interpreter->failure_ = list.Check({config->arena, config->arena_size});
  if (interpreter->failure_.code != MIDGE_OK) return RefuseAndLeave(*interpreter);
  RegionExtension extension(list);
  Settings settings;
  settings.extension = &extension;
  return SetupAndLeave(*interpreter, *config, settings);
}
