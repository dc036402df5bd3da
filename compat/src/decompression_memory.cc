// SetDecompressionMemory: expanded weights go into the application's regions.
#include "kernels/fixed_point.h"
#include "model_access.h"
#include "placement.h"
#include "runtime/scope.h"
#include "session.h"

namespace midge::tflm {
namespace {

void PlaceInRegion(const Session& session, Placement& placement, Ref ref) {
  Buffer* buffer = placement.lowering().BufferOf(ref);
  for (uint32_t i = 0; buffer != nullptr && i < Min<size_t>(session.region_count, kMaxRegions);
       ++i) {
    const auto& region = session.regions[i];
    const size_t slack = -reinterpret_cast<uintptr_t>(region.address) % kArenaAlignment;
    if (region.address == nullptr || region.bytes <= slack) continue;
    const auto space = static_cast<uint8_t>(kFirstRegionSpace + i);
    placement.lowering().interpreter.spaces_[space] = region.address + slack;
    const auto limit = static_cast<uint32_t>(Min<size_t>(region.bytes - slack, kMaxOffset));
    if (placement.PlaceLowest(*buffer, space, limit)) return;
  }
}

void PlaceInRegions(Session& session, Placement& placement) {
  Model& model = placement.lowering().model;
  const TensorSlot* slots = placement.lowering().arena.slots();
  for (uint32_t subgraph = 0; subgraph < model.subgraphs.size(); ++subgraph) {
    const Tables tensors = model.Tensors(subgraph);
    // A tensor that is both stored and in a buffer was compressed by metadata.
    for (uint32_t i = 0; i < tensors.size(); ++i) {
      const auto stored = model.Scalar<uint32_t>(model.At(tensors, i), field::tensor::kBuffer);
      if (model.BufferData(stored).size != 0) PlaceInRegion(session, placement, slots[i].data);
    }
    const Tables nodes = model.Nodes(subgraph);
    for (uint32_t i = 0; i < nodes.size() && placement.lowering().AddWork(1); ++i) {
      const Table node = model.At(nodes, i);
      if (!Equals(CodeOf(model, node).custom_name, "TFLM_DECODE")) continue;
      for (const int32_t output : model.Array<int32_t>(node, field::node::kOutputs)) {
        if (static_cast<uint32_t>(output) >= tensors.size()) continue;
        PlaceInRegion(session, placement, slots[output].data);
      }
    }
    slots += tensors.size();
  }
}

}  // namespace
}  // namespace midge::tflm

TfLiteStatus tflite::MicroInterpreter::SetDecompressionMemory(
    const MicroContext::AlternateMemoryRegion* regions, size_t count) {
  if (midge::IsReady(session_.interpreter) || session_.regions != nullptr) {
    Say(session_.log, midge::tflm::Message::kLateRegions);
    return kTfLiteError;
  }
  session_.regions = regions;
  session_.region_count = regions != nullptr ? count : 0;
  session_.place_in_regions = midge::tflm::PlaceInRegions;
  return kTfLiteOk;
}
