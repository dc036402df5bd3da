#pragma once

#include <map>
#include <set>
#include <utility>

#include "analysis/model_facts.h"
#include "midge/midge.h"
#include "model/model.h"
#include "ops/operator.h"
#include "ops/recorder.h"

namespace midge::host {

// Watches one set-up, and turns what it saw into ModelFacts.
class FactRecorder final : public Recorder {
 public:
  void OnForm(const midge_op& op, uint32_t form) override;
  void OnTensor(int32_t subgraph, const Tensor& tensor) override;
  void OnMemory(Ref place, uint32_t bytes) override;
  void OnStep(const RecordedStep& step) override;
  void OnBuffer(const RecordedBuffer& buffer) override;

  // The set-up must have succeeded.
  ModelFacts Facts(const midge_interpreter& interpreter, Model model) const;

 private:
  using Place = std::pair<int32_t, int32_t>;  // A subgraph, and a node or tensor in it.

  std::vector<BufferFacts> Buffers(Model& model) const;

  std::set<std::pair<const Signature*, uint32_t>> forms_;
  std::map<Place, Extents> shapes_;
  std::set<int32_t> subgraphs_;
  std::vector<std::pair<Place, StepFacts>> steps_;
  std::vector<RecordedBuffer> buffers_;
  // By a buffer's number.
  std::map<uint32_t, Place> first_tensor_;
  std::map<uint32_t, Place> first_node_;
  size_t table_bytes_ = 0;
  size_t step_bytes_ = 0;
};

}  // namespace midge::host
