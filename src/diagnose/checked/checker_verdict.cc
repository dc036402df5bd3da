// Looks for damage, and works out what to say of it.
#include "diagnose/checked/checker.h"
#include "diagnose/checked/checksum.h"
#include "kernels/fixed_point.h"
#include "kernels/portable/copy.h"
#include "model/types.h"

namespace midge {
namespace {

// A stray byte may happen to equal the guard's, so a breach this near an edge has reached it.
constexpr uint32_t kEdge = 2;

midge_buffer BufferOfKind(midge_buffer_kind kind, uint32_t bytes) {
  midge_buffer buffer;
  portable::FillBytes(&buffer, UINT32_MAX, sizeof buffer);
  buffer.kind = kind;
  buffer.bytes = bytes;
  return buffer;
}

const Port* PortsOf(const uint8_t* plan) {
  return reinterpret_cast<const Port*>(plan + sizeof(PlanHeader));
}

midge_buffer PortBuffer(const midge_interpreter& interpreter, uint32_t port) {
  const uint32_t inputs = PlanOf(interpreter).input_count;
  midge_buffer buffer =
      BufferOfKind(MIDGE_TENSOR_BUFFER, PortsOf(interpreter.spaces_[kPlanSpace])[port].bytes);
  (port < inputs ? buffer.input : buffer.output) =
      static_cast<int32_t>(port < inputs ? port : port - inputs);
  return buffer;
}

// A long overrun breaks the guards of every buffer on its way. It most likely began at one that the
// step writes, right at that buffer's edge, and went up.
uint32_t Likelihood(const Watch& watch, Breach breach, bool past) {
  if (breach.nearest == 0) return 0;
  return 1 + (breach.nearest <= kEdge ? 8U : 0U) + (watch.writable() ? 4U : 0U) +
         (watch.has(Watch::kUsed) ? 2U : 0U) + (past ? 1U : 0U);
}

}  // namespace

midge_damage NoDamage() {
  midge_damage damage;
  portable::FillBytes(&damage, 0, sizeof damage);
  damage.step = {-1, -1, -1};
  damage.buffer = damage.victim = BufferOfKind(MIDGE_NO_BUFFER, 0);
  return damage;
}

midge_damage DamageOf(const midge_interpreter& interpreter) {
  const Checker* checker = Checker::Of(interpreter);
  return checker != nullptr ? checker->damage() : NoDamage();
}

midge_status StatusOfDamage(const midge_damage& damage) {
  midge_status status = kOk;
  status.code = MIDGE_MEMORY_DAMAGED;
  status.subgraph = damage.step.subgraph;
  status.node = damage.step.node;
  return status;
}

// Of the header, the ports and the records. It follows no link that leaves the plan.
uint32_t Checker::MapSum() const {
  uint32_t sum =
      Checksum(plan_, uint32_t{sizeof(PlanHeader)} + port_count_ * uint32_t{sizeof(Port)});
  uint32_t offset = map_.first;
  for (uint32_t i = 0; i < map_.count && offset % 4 == 0 && offset <= plan_bytes_ - sizeof(Mapped);
       ++i) {
    sum = Checksum(plan_ + offset, sizeof(Mapped), sum);
    offset = reinterpret_cast<const Mapped*>(plan_ + offset)->next;
  }
  return sum;
}

uint32_t Checker::WeightsSum() const {
  return Checksum(interpreter_->spaces_[kModelSpace] + map_.weights_offset, map_.weights_bytes);
}

uint32_t Checker::ShapeSum(uint32_t port) const {
  const Ref shape = PortsOf(plan_)[port].shape;
  if (shape == Ref::kAbsent) return 0;
  const auto* words =
      reinterpret_cast<const uint32_t*>(interpreter_->spaces_[SpaceOf(shape)] + OffsetOf(shape));
  return Checksum(words, (Min(words[0], kMaxRank) + 1) * 4);
}

MIDGE_INLINE bool Checker::Changed(const Mapped& record, const Watch& watch) const {
  return watch.has(Watch::kSummed) && !watch.writable() &&
         Checksum(MemoryOf(record).data, record.bytes) != watch.sum;
}

bool Checker::Verify(Suspect suspect, bool weights_too) {
  plan_is_damaged_ = Checksum(plan_, plan_bytes_) != plan_sum_;
  bool buffers_intact = true;
  if (!plan_is_damaged_ || MapSum() == map_sum_) {
    ForEachInWindow([&](const Mapped& record, Watch& watch) MIDGE_INLINE_LAMBDA {
      if (watch.flags == 0) return;
      if ((watch.has(Watch::kGuarded) && !GuardsAreIntact(MemoryOf(record).data, record.bytes)) ||
          Changed(record, watch)) {
        buffers_intact = false;
      }
    });
  }
  if (!buffers_intact && !BlameBuffers(suspect)) return false;
  if (plan_is_damaged_) {
    return Blame(suspect, MIDGE_CHANGED, BufferOfKind(MIDGE_PLAN_BUFFER, plan_bytes_));
  }
  return !weights_too || VerifyWeights(suspect);
}

bool Checker::VerifyWeights(Suspect suspect) {
  return WeightsSum() == weights_sum_ ||
         Blame(suspect, MIDGE_CHANGED, BufferOfKind(MIDGE_WEIGHTS_BUFFER, map_.weights_bytes));
}

bool Checker::VerifyPorts() {
  // Verify reports a damaged map.
  if (MapSum() != map_sum_) return true;
  for (uint32_t port = 0; port < port_count_; ++port) {
    const midge_damage_kind kind = ShapeSum(port) != shape_sums()[port] ? MIDGE_ALTERED_DIMS
                                   : layer_ != nullptr ? layer_->inspect(*interpreter_, port)
                                                       : MIDGE_NO_DAMAGE;
    if (kind != MIDGE_NO_DAMAGE) {
      return Blame(Suspect::kApplication, kind, PortBuffer(*interpreter_, port));
    }
  }
  return true;
}

bool Checker::Blame(Suspect suspect, midge_damage_kind kind, const midge_buffer& buffer) {
  stopped_ = true;
  damage_ = NoDamage();
  damage_.kind = kind;
  damage_.in_invoke = suspect != Suspect::kApplication;
  if (suspect == Suspect::kStep) damage_.step = step_;
  damage_.buffer = buffer;
  return false;
}

bool Checker::BlameBuffers(Suspect suspect) {
  const Mapped* changed = nullptr;
  const Mapped* breached = nullptr;
  bool breached_past = false;
  uint32_t best = 0;
  ForEachBuffer([&](const Mapped& record, const Watch& watch) {
    if (changed == nullptr && Changed(record, watch)) changed = &record;
    for (uint32_t side = 0; side < 2 && watch.has(Watch::kGuarded); ++side) {
      const bool past = side == 0;
      const uint32_t likelihood = Likelihood(watch, FindBreach(MemoryOf(record), past), past);
      // Of two alike, the one that the writes reached first.
      const bool earlier = likelihood == best && best != 0 &&
                           (MemoryOf(record).data < MemoryOf(*breached).data) == past;
      if (likelihood <= best && !earlier) continue;
      best = likelihood;
      breached = &record;
      breached_past = past;
    }
  });

  if (breached == nullptr) {
    // An interrupt may have put the bytes back since the first look.
    return changed == nullptr || Blame(suspect, MIDGE_CHANGED, Describe(*changed));
  }
  Blame(suspect, breached_past ? MIDGE_WROTE_PAST : MIDGE_WROTE_BEFORE, Describe(*breached));
  MeasureBreach(*breached, breached_past);
  if (damage_.at_least && damage_.victim.kind == MIDGE_NO_BUFFER && plan_is_damaged_) {
    damage_.victim = BufferOfKind(MIDGE_PLAN_BUFFER, plan_bytes_);
  }
  return false;
}

// Follows the writes through the buffer's guard, and on to the next live buffer.
void Checker::MeasureBreach(const Mapped& record, bool past) {
  const Guarded memory = MemoryOf(record);
  damage_.bytes = FindBreach(memory, past).furthest;
  damage_.at_least = damage_.bytes + kEdge > memory.GuardBytes(past);
  if (!damage_.at_least) return;

  const Mapped* neighbour = nullptr;
  const Watch* neighbours_watch = nullptr;
  uintptr_t least_gap = kMaxOffset;
  const auto start = reinterpret_cast<uintptr_t>(memory.data);
  ForEachBuffer([&](const Mapped& other, const Watch& watch) {
    const auto other_start = reinterpret_cast<uintptr_t>(MemoryOf(other).data);
    // For one on the other side, this wraps round to a vast number.
    const uintptr_t gap =
        past ? other_start - (start + memory.bytes) : start - (other_start + other.bytes);
    if (!watch.has(Watch::kGuarded) || &other == &record || gap >= least_gap) return;
    least_gap = gap;
    neighbour = &other;
    neighbours_watch = &watch;
  });
  const Breach facing = neighbour != nullptr ? FindBreach(MemoryOf(*neighbour), !past) : Breach{};
  if (facing.nearest == 0) return;
  damage_.bytes = static_cast<uint32_t>(least_gap) - facing.nearest + 1;
  damage_.at_least = facing.nearest <= kEdge;
  // A buffer that the step may write has no checksum to tell by.
  if (Changed(*neighbour, *neighbours_watch) ||
      (damage_.at_least && neighbours_watch->writable())) {
    damage_.victim = Describe(*neighbour);
  }
}

midge_buffer Checker::Describe(const Mapped& record) const {
  midge_buffer buffer = BufferOfKind(record.lasts()       ? MIDGE_PERSISTENT_BUFFER
                                     : record.tensor >= 0 ? MIDGE_TENSOR_BUFFER
                                                          : MIDGE_SCRATCH_BUFFER,
                                     record.bytes);
  buffer.subgraph = record.subgraph;
  if (record.node != Step::kNoNode) buffer.node = record.node;
  buffer.tensor = record.tensor;
  for (uint32_t port = port_count_; port-- != 0 && record.has(Mapped::kInput | Mapped::kOutput);) {
    if (PortsOf(plan_)[port].data != record.place) continue;
    const midge_buffer seen = PortBuffer(*interpreter_, port);
    (seen.input >= 0 ? buffer.input : buffer.output) = Max(seen.input, seen.output);
  }
  if (!plan_is_damaged_) buffer.reader = NextReader(record);
  return buffer;
}

midge_step Checker::NextReader(const Mapped& record) const {
  midge_step reader = {-1, -1, -1};
  uint32_t index = 0;
  for (uint32_t at = PlanOf(*interpreter_).first_step; at != 0 && index <= record.last; ++index) {
    const Step& step = StepAt(*interpreter_, at);
    at = step.next;
    const midge_step seen = SeenStep(step, static_cast<int32_t>(index));
    const bool same_node = seen.node == step_.node && seen.subgraph == step_.subgraph;
    if (index < record.first || seen.node < 0 || same_node || !Uses(step, record)) continue;
    if (seen.index > step_.index) return seen;
    // What lasts is read again by the next invoke.
    if (record.lasts() && reader.index < 0) reader = seen;
  }
  return reader;
}

}  // namespace midge
