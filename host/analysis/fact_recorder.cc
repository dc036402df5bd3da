#include "analysis/fact_recorder.h"

#include <fmt/core.h>

#include "analysis/stored_nodes.h"
#include "midge/ops.h"
#include "model/schema.h"
#include "runtime/interpreter.h"
#include "support/text.h"

namespace midge::host {
namespace {

bool IsBuffer(Ref ref) { return SpaceOf(ref) == kPendingSpace || SpaceOf(ref) == kVaryingSpace; }

// Tensors may share a name, so a small file could otherwise fill the memory with copies.
std::string TensorName(Model& model, int32_t subgraph, int32_t index) {
  constexpr size_t kLongest = 2000;
  const auto name = model.Array<char>(TensorTable(model, subgraph, index), field::tensor::kName);
  return Shortened({name.begin(), name.size()}, kLongest);
}

Dtype::Kind KindOf(midge_type type) {
  switch (type) {
    case MIDGE_FLOAT16:
    case MIDGE_FLOAT32:
    case MIDGE_FLOAT64:
      return Dtype::kFloat;
    case MIDGE_INT8:
    case MIDGE_INT16:
    case MIDGE_INT32:
    case MIDGE_INT64:
      return Dtype::kInt;
    case MIDGE_BOOL:
      return Dtype::kBool;
    case MIDGE_COMPLEX64:
      return Dtype::kComplex;
    default:
      return Dtype::kUint;
  }
}

PortFacts PortOf(const midge_tensor& tensor, std::string name) {
  const uint32_t bits = BitsOf(static_cast<Type>(tensor.type));
  PortFacts port = {std::move(name),
                    {KindOf(tensor.type), bits / 8},
                    ToExtents(tensor.dims, tensor.dims + tensor.rank),
                    tensor.bytes,
                    tensor.scale,
                    tensor.zero_point};
  // NumPy has no packed types, so such a tensor goes in and out as its bytes.
  if (bits < 8 || ElementCount(port.shape) * port.dtype.size != port.bytes) {
    return {port.name, {Dtype::kUint, 1}, {port.bytes}, port.bytes};
  }
  return port;
}

std::vector<PortFacts> Ports(const midge_interpreter& interpreter, Model& model, uint32_t field,
                             midge_tensor (*tensor_at)(const midge_interpreter*, size_t)) {
  std::vector<PortFacts> ports;
  for (const int32_t index : model.Array<int32_t>(model.Subgraph(0), field)) {
    ports.push_back(PortOf(tensor_at(&interpreter, ports.size()), TensorName(model, 0, index)));
  }
  return ports;
}

}  // namespace

void FactRecorder::OnForm(const midge_op& op, uint32_t form) { forms_.emplace(op.signature, form); }

void FactRecorder::OnTensor(int32_t subgraph, const Tensor& tensor) {
  const Place place(subgraph, int32_t{tensor.index});
  subgraphs_.insert(subgraph);
  shapes_[place] = ToExtents(tensor.shape.begin(), tensor.shape.end());
  if (IsBuffer(tensor.ref)) first_tensor_.emplace(OffsetOf(tensor.ref), place);
}

void FactRecorder::OnMemory(Ref place, uint32_t bytes) {
  if (SpaceOf(place) == kPlanSpace) table_bytes_ += bytes;
}

void FactRecorder::OnStep(const RecordedStep& step) {
  const Place place(step.subgraph, step.node);
  subgraphs_.insert(step.subgraph);
  step_bytes_ += sizeof(Step) + step.operand_count * sizeof(Ref) + step.params.size;
  for (uint32_t i = 0; i < step.operand_count; ++i) {
    if (IsBuffer(step.operands[i])) first_node_.emplace(OffsetOf(step.operands[i]), place);
  }
  if (step.runs_on_reset) return;
  steps_.push_back({place, {StepFacts::kNoNode, step.kernel, step.macs, step.time}});
}

void FactRecorder::OnBuffer(const RecordedBuffer& buffer) { buffers_.push_back(buffer); }

std::vector<BufferFacts> FactRecorder::Buffers(Model& model) const {
  const auto label = [](const char* kind, Place place) {
    return fmt::format("{} {}{}", kind, place.second,
                       place.first == 0 ? "" : fmt::format(" of subgraph {}", place.first));
  };
  std::vector<BufferFacts> buffers;
  for (const RecordedBuffer& buffer : buffers_) {
    if (SpaceOf(buffer.place) != kActivationSpace) continue;
    std::string use = "scratch";
    if (const auto tensor = first_tensor_.find(buffer.number); tensor != first_tensor_.end()) {
      use = label("tensor", tensor->second);
      const std::string name = TensorName(model, tensor->second.first, tensor->second.second);
      if (!name.empty()) use += ": " + name;
    } else if (const auto node = first_node_.find(buffer.number); node != first_node_.end()) {
      use = label("scratch of node", node->second);
    }
    buffers.push_back(
        {OffsetOf(buffer.place), buffer.bytes, buffer.first_time, buffer.last_time, use});
  }
  return buffers;
}

ModelFacts FactRecorder::Facts(const midge_interpreter& interpreter, Model model) const {
  ModelFacts facts;
  facts.inputs = Ports(interpreter, model, field::subgraph::kInputs, midge_input);
  facts.outputs = Ports(interpreter, model, field::subgraph::kOutputs, midge_output);
  facts.nodes = ReadNodes(model, subgraphs_, shapes_);
  facts.buffers = Buffers(model);

  std::map<Place, size_t> node_at;
  for (const NodeFacts& node : facts.nodes) {
    node_at.emplace(Place(node.subgraph, node.index), node_at.size());
  }
  for (const auto& [place, step] : steps_) {
    facts.steps.push_back(step);
    if (node_at.count(place)) facts.steps.back().node = node_at[place];
  }

  const bool compressed = model.Metadata(kCompressionMetadata).data != nullptr;
  for (const ListedOperator& listed : ListedOperators()) {
    // No node names this one.
    if (compressed && listed.op == &midge_op_CompressedWeights) {
      facts.forms.push_back(listed.forms[0]);
    }
    for (uint32_t form = 0; form < listed.forms.size(); ++form) {
      if (forms_.count({listed.op->signature, form})) facts.forms.push_back(listed.forms[form]);
    }
  }

  facts.arena_bytes = midge_arena_used(&interpreter);
  ArenaParts& parts = facts.arena_parts;
  parts = {PlanOf(interpreter).activation_bytes, PlanOf(interpreter).state_bytes, table_bytes_,
           step_bytes_};
  parts.other = facts.arena_bytes - parts.activations - parts.state - parts.tables - parts.steps;
  return facts;
}

}  // namespace midge::host
