#include "offline_plan.h"

#include "kernels/fixed_point.h"
#include "runtime/resolver.h"
#include "runtime/scope.h"

namespace midge::tflm {

int32_t OfflinePlan::OffsetAt(uint32_t tensor) const {
  return flatbuffers::ReadScalar<int32_t>(offsets_ + size_t{tensor} * 4);
}

bool OfflinePlan::Reserve(Session& session, Lowering& checker, Bytes metadata) {
  // A version and a count of subgraphs, both ignored, come before the count of offsets.
  constexpr uint32_t kHeader = 12;
  Model& model = checker.model;
  uint32_t tensors = 0;
  for (uint32_t i = 0; i < model.subgraphs.size(); ++i) {
    tensors = AddBytes(tensors, model.Tensors(i).size());
  }
  if (metadata.size >= kHeader) {
    offsets_ = metadata.data + kHeader;
    count_ = flatbuffers::ReadScalar<uint32_t>(offsets_ - 4);
    if (count_ == tensors) count_ = Min(count_, (metadata.size - kHeader) / 4);
  }
  if (count_ != tensors) {
    return Say(session.log, Message::kOfflinePlanCount, static_cast<int>(count_),
               static_cast<int>(tensors));
  }

  uint32_t position = 0;
  for (uint32_t subgraph = 0; subgraph < model.subgraphs.size(); ++subgraph) {
    const Scope scope(checker, subgraph, nullptr);
    checker.subgraph = static_cast<uint16_t>(subgraph);
    for (uint32_t i = 0, count = model.Tensors(subgraph).size(); i < count; ++i, ++position) {
      const int32_t offset = OffsetAt(position);
      if (offset == -1) continue;
      if (offset < 0) {
        return Say(session.log, Message::kOfflinePlanOffset, static_cast<int>(i),
                   static_cast<int>(offset));
      }
      const Tensor tensor = scope.Read(static_cast<int32_t>(i), true);
      if (checker.failed()) return Explain(session, checker.Failure());
      if (tensor.constant() || tensor.variable()) continue;
      extent_ = Max(extent_, static_cast<uint32_t>(offset) + tensor.bytes());
    }
  }
  auto& arena = session.allocator->arena();
  extent_ = RoundUp(Min<uint32_t>(extent_, INT32_MAX - kArenaAlignment), kArenaAlignment);
  if (extent_ <= kMaxOffset) memory_ = arena.AllocatePersistentBuffer(extent_, kArenaAlignment);
  return memory_ != nullptr || Say(session.log, Message::kOfflinePlanOutside,
                                   static_cast<int>(extent_), static_cast<int>(arena.size()));
}

void OfflinePlan::Apply(Placement& placement) const {
  Lowering& lowering = placement.lowering();
  for (uint32_t i = 0; i < count_; ++i) {
    Buffer* buffer = lowering.BufferOf(lowering.arena.slots()[i].data);
    if (buffer == nullptr || OffsetAt(i) < 0) continue;
    placement.PlaceAt(*buffer, kOfflineSpace, static_cast<uint32_t>(OffsetAt(i)), extent_);
  }
  // The others fill the gaps, as they do in TFLM.
  const Buffers buffers = lowering.arena.buffers();
  for (uint32_t i = 0; i < buffers.size(); ++i) {
    placement.PlaceLowest(buffers[i], kOfflineSpace, extent_);
  }
}

}  // namespace midge::tflm
