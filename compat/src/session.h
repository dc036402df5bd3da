// The steps of a MicroInterpreter's life that several files share.
#pragma once

#include "reporting.h"
#include "runtime/invoke.h"
#include "tensors.h"

namespace midge {
class Lowering;
}

namespace midge::tflm {

// Lies at the start of an arena that one interpreter has to itself. Another that is given the same
// arena writes its own there, which is how the first one learns of it.
struct Claim {
  [[nodiscard]] bool live() const { return check == ~reinterpret_cast<uintptr_t>(owner); }

  void* owner;
  uintptr_t check;
};

struct CustomSupport {
  // Runs every init and then every prepare. False, with a message, on failure.
  bool (*start)(Session& session, Lowering& checker);
  void (*reset)(Session& session);
  void (*free)(Session& session);
  // Takes a node whose registration is the application's own.
  const midge_op* op;
};

// Returns false.
bool Explain(const Session& session, const midge_status& status);

// The status that TFLM gives for a fault during invoke.
TfLiteStatus ReportFault(const Session& session, const midge_status& status);

// Says so.
TfLiteStatus RefuseAsBusy(const Session& session);

// The state, and the operators of the application's own.
midge_status ResetAll(Session& session);

// Stakes the claim, if the arena is the session's own. Returns the bytes that it lacked for that.
size_t ClaimArena(Session& session);

constexpr uint32_t PortBytes(uint32_t count) {
  return (count * uint32_t{sizeof(DescribedTensor)} + kArenaAlignment - 1) & ~(kArenaAlignment - 1);
}

// The interpreter's plan (if `plan_bytes` is not 0) and state lie at the allocator's next aligned
// address. Keeps those, moves the activations to where they are shared, and describes the ports.
bool Settle(Session& session, uint32_t plan_bytes, uint32_t activation_bytes);

inline TensorRecord* TensorRecordsOf(const Session& session) {
  return reinterpret_cast<TensorRecord*>(session.interpreter.spaces_[kPlanSpace] +
                                         session.tensor_records);
}

}  // namespace midge::tflm
