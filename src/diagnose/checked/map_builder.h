// A set-up that keeps all buffers apart, leaves room for guards, and stores a map of them.
#pragma once

#include "runtime/buffer_map.h"
#include "runtime/interpreter.h"
#include "runtime/lowering.h"

namespace midge {

class MapBuilder : public Extension {
 public:
  // As midge::Setup, for an interpreter that no other task can use yet. It leaves room for a
  // checker, but starts none.
  midge_status Setup(midge_interpreter& interpreter, midge_config config, Settings settings);

  const midge_op* Resolve(Lowering& lowering, Tables tensors, Table node, uint32_t& form) override;
  void BeforeMemory(Lowering& lowering, Space space, uint32_t bytes) override;
  void OnTensor(Lowering& lowering, const Tensor& tensor, uint32_t subgraph) override;
  uint32_t PlanActivations(Lowering& lowering) override;

  // Moves the planned buffers up, so that the lowest has a guard below it. Returns their new span.
  static uint32_t LeaveFirstGuard(Lowering& lowering, uint32_t activation_bytes);

 protected:
  // Plans the activations, calls LeaveFirstGuard, and returns the bytes that must follow the state.
  virtual uint32_t Place(Lowering& lowering);

  // For the lowering's node. Null if it was only counted.
  Mapped* Add(Lowering& lowering, Mapped::Kind kind, Ref place, uint32_t bytes);

 private:
  // What one attempt has made so far.
  struct Draft {
    Arena::Mode mode;
    BufferMap map;
    Mapped* newest;
    Ref unnamed;  // The newest record's place, until a tensor of its subgraph takes it.
    uint32_t unnamed_subgraph;
  };

  Draft& DraftOf(const Lowering& lowering);
  void FindLifetimes(Lowering& lowering) const;

  Draft draft_{};
  bool keep_inputs_ = false;
};

// MapBuilder::Setup, for code that is built with RTTI.
midge_status SetupMapped(midge_interpreter& interpreter, const midge_config& config,
                         const Settings& settings);

// midge_setup_checked, with settings.
midge_status SetupChecked(midge_interpreter& interpreter, const midge_config& config,
                          const Settings& settings);

}  // namespace midge
