// A subgraph while it is lowered: its tensors, and the walk over its nodes. A subgraph that control
// flow calls is lowered in place at each call, so the plan is one flat list of steps.
#pragma once

#include <stdint.h>

#include "ops/tensor.h"
#include "runtime/lowering.h"

namespace midge {

class Scope {
 public:
  Scope(Lowering& lowering, uint32_t subgraph, const Scope* caller);

  [[nodiscard]] Lowering& lowering() const { return lowering_; }
  [[nodiscard]] const Scope* caller() const { return caller_; }
  [[nodiscard]] uint32_t subgraph() const { return subgraph_; }

  // ---- Tensors (scope_tensors.cc). ----

  // Checks the tensor on its own. It is absent if that fails, or if there is no such index; its ref
  // is absent if it has no value yet.
  [[nodiscard]] Tensor Read(int32_t index, bool as_result = false) const;
  // Read, for an output of the subgraph.
  bool ReadResult(int32_t index, Tensor& tensor);
  // Whether an input or output of the subgraph names a tensor.
  [[nodiscard]] bool CheckPort(int32_t index) const;
  // Readies a tensor that is about to be read, or says why it has no value.
  bool Admit(Tensor& tensor);
  [[nodiscard]] bool CheckWritable(const Tensor& tensor) const;

  [[nodiscard]] bool IsDefined(const Tensor& tensor) const;
  [[nodiscard]] bool IsVariable(const Tensor& tensor) const;
  // How many of the listed tensors lie in the same buffer as this one.
  [[nodiscard]] uint32_t CountSharers(Vector<int32_t> list, const Tensor& tensor) const;
  // Later reads give the tensor's ref.
  void Define(const Tensor& tensor);
  // Forgets the last call of this subgraph. Variables keep their state.
  bool Forget();
  [[nodiscard]] bool HasOpenShape(const Tensor& tensor) const;
  // Compares a derived shape with the stored one, and adopts it where the model left that open.
  bool Settle(Tensor& tensor, Shape derived);
  // Replaces the stored shape, whatever the model says.
  bool Overrule(Tensor& tensor, Shape derived);

  [[nodiscard]] Table TableOf(const Tensor& tensor) const;
  [[nodiscard]] Bytes StoredBytes(const Tensor& tensor) const;
  // Fails unless the first `count` scales are finite and not negative.
  [[nodiscard]] bool CheckScales(const Tensor& tensor, Vector<float> scales, uint32_t count) const;

  // ---- Nodes (scope_nodes.cc). ----

  bool LowerNodes();

 private:
  // Numbers above INT32_MAX are reported as that.
  bool FailOnCounts(Reason reason, const Tensor& tensor, uint32_t needed, uint32_t found) const;
  bool Fail(Reason reason, const Tensor& tensor, int32_t found = 0) const;
  bool Measure(Tensor& tensor) const;
  bool ReadQuantization(Tensor& tensor, Table table) const;
  bool Reconcile(Tensor& tensor, Shape derived);
  bool Adopt(Tensor& tensor, Shape derived);
  bool Locate(Tensor& tensor, Table table, bool as_result) const;

  Prepare OpenNode(Node& node, Table table);
  bool CheckNode(Node& node);
  bool CheckList(Vector<int32_t> list, uint32_t least, uint32_t most, bool outputs) const;
  bool CheckProduced(const Node& node) const;

  Lowering& lowering_;
  const Scope* caller_;
  Tables tensors_;
  TensorSlot* slots_;  // Null with no workspace.
  uint32_t subgraph_;
};

}  // namespace midge
