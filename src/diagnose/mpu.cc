// Decides what each of Midge's regions covers.
#include "midge/mpu.h"

#include "diagnose/mpu_port.h"
#include "kernels/fixed_point.h"

#if MIDGE_CORTEX_M >= 7

namespace midge::mpu {
namespace {

constexpr uint32_t kStackGuardBytes = 256;
constexpr uint32_t kPlanRegions = 3;

struct State {
  uint32_t own;
  // The last of those. On Armv8-M, they are the arena before the plan, the plan, and the rest.
  uint32_t for_plan;
  uint32_t attributes;       // Of the plan's memory.
  uint32_t old_stack_limit;  // Plus one, if there is one to restore.
  Range plan[kPlanRegions];
};
static_assert(sizeof(State) == sizeof(midge_mpu::private_));

State& StateOf(midge_mpu& mpu) { return *reinterpret_cast<State*>(mpu.private_); }

Range RangeOf(const void* start, size_t bytes) {
  return {core::AddressOf(start), core::AddressOf(start) + bytes};
}

Range Inwards(Range range) { return {RoundUp(range.start, kGrain), range.end & ~(kGrain - 1)}; }

midge_span SpanOf(Range range) { return {reinterpret_cast<void*>(range.start), range.bytes()}; }

uint32_t TakeLowest(uint32_t& regions) {
  const auto number = static_cast<uint32_t>(__builtin_ctz(regions));
  regions &= regions - 1;
  return number;
}

uint32_t CountOf(uint32_t regions) {
  uint32_t count = 0;
  for (; regions != 0; regions &= regions - 1) ++count;
  return count;
}

// The largest pieces first, each from what the others have left at one end or the other.
void ChoosePieces(Range plan, Range* pieces, uint32_t count) {
  Range before = plan, after = {};
  for (uint32_t i = 0; i < count; ++i) {
    const Range left = LargestWithin(before), right = LargestWithin(after);
    const bool takes_left = left.bytes() >= right.bytes();
    pieces[i] = takes_left ? left : right;
    if (i == 0) after = {left.end, plan.end};
    if (takes_left) before.end = left.start;
    if (!takes_left) after.start = right.end;
  }
}

void SetPlanAccess(State& state, Access access) {
  uint32_t regions = state.for_plan;
  for (uint32_t i = 0; i < kPlanRegions && regions != 0; ++i) {
    const uint32_t number = TakeLowest(regions);
    if (!kArmV8 || i == 1) SetRegion(number, state.plan[i], access, state.attributes);
  }
  Commit();
}

// Armv8-M's regions may not overlap, so the arena is cut round the plan.
void SurroundPlan(const State& state, Range arena, Range plan, uint32_t attributes) {
  const bool inside = plan.bytes() != 0 && plan.start >= arena.start && plan.end <= arena.end;
  const Range parts[] = {{arena.start, inside ? plan.start : arena.end},
                         {},
                         {inside ? plan.end : arena.end, arena.end}};
  uint32_t regions = state.for_plan;
  for (const Range part : parts)
    SetRegion(TakeLowest(regions), part, Access::kReadWrite, attributes);
}

void Cover(midge_mpu& mpu, Range plan) {
  State& state = StateOf(mpu);
  // A compiled plan may lie in a region of the application's, which is then left to guard it.
  if (plan.bytes() != 0 && !FindAttributes(plan, state.own, state.attributes)) plan = {};
  for (Range& piece : state.plan) piece = {};
  if (kArmV8) {
    const Range arena = RangeOf(mpu.arena.start, mpu.arena.bytes);
    uint32_t attributes = 0;
    FindAttributes(arena, state.own, attributes);
    SurroundPlan(state, arena, plan, attributes);
    state.plan[1] = plan;
  } else {
    ChoosePieces(plan, state.plan, Min(CountOf(state.for_plan), kPlanRegions));
  }
  mpu.read_only_bytes = 0;
  for (const Range piece : state.plan) mpu.read_only_bytes += piece.bytes();
  SetPlanAccess(state, Access::kReadWrite);
}

void Notify(midge_monitor* self, midge_event* event) {
  const midge_moment moment = event->moment;
  midge_mpu& mpu = *reinterpret_cast<midge_mpu*>(self);
  State& state = StateOf(mpu);
  if (moment == MIDGE_STEP_BEGINS || moment == MIDGE_STEP_ENDS) return;
  if (state.own == 0 || !IsPrivileged()) {
    if (moment == MIDGE_ATTACHED || state.own != 0) event->status.code = MIDGE_MISUSE;
    return;
  }
  const midge::InterruptsMasked masked;
  if (moment == MIDGE_ATTACHED) {
    Cover(mpu, Inwards(RangeOf(event->layout->plan.start, event->layout->plan.bytes)));
  } else {
    const bool runs = moment == MIDGE_RUN_BEGINS || moment == MIDGE_RUN_RESUMES;
    SetPlanAccess(state, runs ? Access::kRead : Access::kReadWrite);
  }
}

struct FixedRegion {
  Range range;
  Access access;
  uint32_t attributes;
};

// The regions that never change, in the order of their numbers.
struct FixedRegions {
  void Add(Range range, Access access) { list[count++] = {range, access, 0}; }

  FixedRegion list[5];
  uint32_t count = 0;
};

// Returns all that it covers. Memory that lies across a very round address needs two regions, or
// the one would take in far too much.
Range ForbidExecution(Range memory, FixedRegions& fixed) {
  const Range whole = SmallestAround(memory);
  if (whole.bytes() <= 2 * memory.bytes()) {
    fixed.Add(whole, Access::kReadWrite);
    return whole;
  }
  const Range low = SmallestAround({memory.start, RoundestIn(memory)});
  const Range high = SmallestAround({low.end, memory.end});
  fixed.Add(low, Access::kReadWrite);
  fixed.Add(high, Access::kReadWrite);
  return {low.start, high.end};
}

}  // namespace
}  // namespace midge::mpu

using namespace midge;
using namespace midge::mpu;

const char* midge_mpu_protect(midge_mpu* mpu, const midge_mpu_config* config) {
  *mpu = {};
  mpu->monitor.notify = Notify;
  if (!IsPrivileged()) return "the MPU needs privileged code: call this from a privileged task";
  if (PresentRegions() == 0) return "this core has no MPU: use checked mode";
  const uint32_t own = config->regions;
  if ((own & ~PresentRegions()) != 0) return "the MPU lacks one of these regions: give lower ones";
  const Range memory = Inwards(RangeOf(config->memory, config->memory_size));
  if (config->memory == nullptr || memory.bytes() <= 2 * kGrain) {
    return "the memory has no room for two guards: size it with MIDGE_MPU_BYTES";
  }
  const Range stack_guard = Inwards(RangeOf(config->stack_limit, kStackGuardBytes));
  const bool guards_stack = config->stack_limit != nullptr;
  if (guards_stack && stack_guard.end + kStackGuardBytes > core::AddressOf(&own)) {
    return "the stack is at or near that limit already: give its lowest address, or enlarge it";
  }

  FixedRegions fixed;
  const Range arena = {memory.start + kGrain, memory.end - kGrain};
  const Range not_executable = kArmV8 ? memory : ForbidExecution(memory, fixed);
  const bool is_split = fixed.count == 2;
  fixed.Add({memory.start, arena.start}, Access::kNone);
  fixed.Add({arena.end, memory.end}, Access::kNone);
  if (guards_stack && !kHasStackLimit) {
    fixed.Add(kArmV8 ? stack_guard : LargestWithin(stack_guard), Access::kNone);
  }
  if (CountOf(own) < fixed.count + (kArmV8 ? kPlanRegions : 1)) {
    return is_split || (kArmV8 && fixed.count == 3)
               ? "too few MPU regions: this memory or core needs six"
               : "too few MPU regions: give five";
  }

  const midge::InterruptsMasked masked;
  uint32_t unused = 0;
  bool clear = FindAttributes(memory, own, unused);
  for (uint32_t i = 0; i < fixed.count; ++i) {
    clear = clear && FindAttributes(fixed.list[i].range, own, fixed.list[i].attributes);
  }
  if (!clear) {
    return kArmV8 ? "another MPU region overlaps the memory, or MAIR is full: leave a gap for it"
                  : "another MPU region is in the way: move the memory, or give higher numbers";
  }

  State& state = StateOf(*mpu);
  state.own = state.for_plan = own;
  for (uint32_t rest = own; rest != 0;) SetRegion(TakeLowest(rest), {}, Access::kNone, 0);
  for (uint32_t i = 0; i < fixed.count; ++i) {
    const FixedRegion& region = fixed.list[i];
    SetRegion(TakeLowest(state.for_plan), region.range, region.access, region.attributes);
  }
  mpu->arena = SpanOf(arena);
  mpu->not_executable = SpanOf(not_executable);
  Cover(*mpu, {});
  if constexpr (kHasStackLimit) {
    const uint32_t limit = RoundUp(core::AddressOf(config->stack_limit), 8);
    if (guards_stack) state.old_stack_limit = SwapStackLimit(limit) + 1;
  }
  return nullptr;
}

void midge_mpu_release(midge_mpu* mpu) {
  State& state = StateOf(*mpu);
  const midge::InterruptsMasked masked;
  while (state.own != 0) SetRegion(TakeLowest(state.own), {}, Access::kNone, 0);
  core::Synchronise();
  if constexpr (kHasStackLimit) {
    if (state.old_stack_limit != 0) SwapStackLimit(state.old_stack_limit - 1);
  }
  state = {};
}

#else

const char* midge_mpu_protect(midge_mpu* mpu, const midge_mpu_config* /*config*/) {
  *mpu = {};
  mpu->monitor.notify = [](midge_monitor*, midge_event* event) {
    event->status.code = MIDGE_MISUSE;
  };
  return "Midge drives the MPU of Armv7-M and Armv8-M only: use checked mode";
}

void midge_mpu_release(midge_mpu* /*mpu*/) {}

#endif
