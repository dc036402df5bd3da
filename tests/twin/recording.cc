#include "twin/recording.h"

#include "model/schema.h"
#include "ops/plan_layout.h"

namespace twin {
namespace {

using midge::Ref;

bool IsBufferNumber(Ref ref) { return midge::SpaceOf(ref) >= midge::kVaryingSpace; }

uint32_t AlignmentOf(midge::Type type) { return midge::BitsOf(type) == 64 ? 8 : 4; }

}  // namespace

void Recording::Start(midge::Reader model) {
  steps_.Clear();
  operands_.Clear();
  extents_.Clear();
  overlaps_.Clear();
  buffers_.Clear();

  namespace field = midge::field;
  const auto tables = [&model](midge::Table parent, uint32_t index) {
    return model.Array<midge::TableOffset>(parent, index);
  };
  const midge::Tables buffers = tables(model.Root(), field::model::kBuffers);
  const midge::Tables graphs = tables(model.Root(), field::model::kSubgraphs);
  for (uint32_t graph = 0; graph < graphs.size(); ++graph) {
    const midge::Tables tensors = tables(model.At(graphs, graph), field::subgraph::kTensors);
    for (uint32_t i = 0; i < tensors.size(); ++i) {
      const midge::Table tensor = model.At(tensors, i);
      const auto buffer = model.Scalar<uint32_t>(tensor, field::tensor::kBuffer);
      const auto data = model.Array<uint8_t>(model.At(buffers, buffer), field::buffer::kData);
      if (data.size() == 0) continue;
      const Ref start = midge::MakeRef(midge::kModelSpace, model.PositionOf(data.begin()));
      const auto type = model.Scalar<midge::Type>(tensor, field::tensor::kType);
      extents_.Add({start, data.size(), AlignmentOf(type)});
    }
  }
}

void Recording::OnTensor(int32_t /*subgraph*/, const midge::Tensor& tensor) {
  // Tensors elsewhere lie in the model, or in memory that OnMemory reports.
  if (IsBufferNumber(tensor.ref))
    extents_.Add({tensor.ref, tensor.bytes(), AlignmentOf(tensor.type)});
}

void Recording::OnMemory(Ref place, uint32_t bytes) {
  extents_.Add({place, bytes, midge::OffsetOf(place) % 8 == 0 ? 8U : 4U});
}

void Recording::OnStep(const midge::RecordedStep& step) {
  PrintLine("kernel ", step.kernel);
  if (step.runs_on_reset) return;
  steps_.Add({step.kernel, step.subgraph, step.node, step.time, operands_.size(), false});
  for (uint32_t i = 0; i < step.operand_count; ++i) operands_.Add(step.operands[i]);
}

void Recording::OnJump(uint32_t from, uint32_t /*to*/) { steps_[from].jumps = true; }

void Recording::OnOverlap(Ref output, Ref input, uint32_t lead) {
  overlaps_.Add({output, input, lead});
}

void Recording::OnNewBuffer(uint32_t number, uint32_t bytes) {
  buffers_.Add({number, bytes, 0, 0, Ref::kAbsent});
}

void Recording::OnBuffer(const midge::RecordedBuffer& buffer) {
  buffers_[buffer.number].first_time = buffer.first_time;
  buffers_[buffer.number].place = buffer.place;
}

const Recording::Extent* Recording::FindExtent(Ref ref) const {
  const Extent* largest = nullptr;
  for (const Extent& extent : extents_) {
    const uint32_t offset = static_cast<uint32_t>(ref) - static_cast<uint32_t>(extent.start);
    const bool holds = IsBufferNumber(ref) ? offset == 0 : offset < extent.bytes;
    if (holds && (largest == nullptr || extent.bytes > largest->bytes)) largest = &extent;
  }
  return largest;
}

bool Recording::FindRegion(const Step& step, uint32_t operand, Region& region) const {
  const Ref ref = operands_[step.first_operand + operand];
  const Extent* extent = FindExtent(ref);
  if (!IsBufferNumber(ref)) {
    if (extent == nullptr) return false;
    const Role role = midge::SpaceOf(ref) == midge::kStateSpace ? Role::kUpdated : Role::kInput;
    region = {extent->start, extent->start, extent->bytes, extent->alignment, role};
    return true;
  }
  const midge::RecordedBuffer& buffer = buffers_[midge::OffsetOf(ref)];
  region = {ref, buffer.place, buffer.bytes, midge::kArenaAlignment, Role::kScratch};
  if (extent == nullptr) return true;
  region.alignment = extent->alignment;
  const Role written = midge::SpaceOf(ref) == midge::kVaryingSpace ? Role::kUpdated : Role::kOutput;
  region.role = buffer.first_time == step.time ? written : Role::kInput;
  return true;
}

}  // namespace twin
