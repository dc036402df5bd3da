#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "analysis/prepared_model.h"
#include "model/types.h"
#include "ops/plan_layout.h"

namespace midge::python {

// A second set-up of a model, in which no two tensors share memory, so that all can be read after
// an invoke.
class PreservingRun {
 public:
  struct Record {
    Type type = Type::kAbsent;
    host::Extents shape;
    Ref place = Ref::kAbsent;  // Absent if the tensor never gets a value.
    size_t bytes = 0;
  };
  using Records = std::vector<std::vector<Record>>;  // By subgraph, then by tensor.

  // The model must outlive this.
  explicit PreservingRun(const host::PreparedModel& model);
  PreservingRun(const PreservingRun&) = delete;
  PreservingRun& operator=(const PreservingRun&) = delete;

  midge_interpreter* interpreter() { return &interpreter_; }
  const Records& records() const { return records_; }
  std::string_view DataOf(const Record& record) const;

 private:
  struct alignas(kArenaAlignment) Block {
    uint8_t bytes[kArenaAlignment];
  };

  std::vector<Block> arena_;
  midge_interpreter interpreter_ = {};
  Records records_;
};

}  // namespace midge::python
