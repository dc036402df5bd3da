// Lets a layer above the runtime choose operators and place buffers by its own rules.
#pragma once

#include <stdint.h>

#include "midge/midge.h"
#include "model/reader.h"
#include "ops/plan_layout.h"

namespace midge {

class Lowering;
struct Tensor;

// Set-up may make several attempts, and calls these in each. They report through Lowering::Fail.
class Extension {
 public:
  // In place of midge::Resolve.
  virtual const midge_op* Resolve(Lowering& lowering, Tables tensors, Table node,
                                  uint32_t& form) = 0;
  // In place of Arena::PlanActivations. It may still add to the plan.
  virtual uint32_t PlanActivations(Lowering& lowering) = 0;
  // A buffer or some state is about to be made.
  virtual void BeforeMemory(Lowering& /*lowering*/, Space /*space*/, uint32_t /*bytes*/) {}
  // A tensor got its place, which may be pending.
  virtual void OnTensor(Lowering& /*lowering*/, const Tensor& /*tensor*/, uint32_t /*subgraph*/) {}

 protected:
  ~Extension() = default;
};

}  // namespace midge
