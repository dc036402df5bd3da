// A scoped guard for a midge_locked_model.
#ifndef MIDGE_LOCKED_MODEL_HPP_
#define MIDGE_LOCKED_MODEL_HPP_

#include "midge/locked_model.h"
#include "midge/midge.hpp"

namespace midge {

// Holds the model for as long as it lives. If it did not get the lock, its tensors have no data,
// and Invoke and Reset return why.
class [[nodiscard]] ModelGuard {
 public:
  ModelGuard(midge_locked_model& locked, uint32_t timeout)
      : locked_(locked), status_{midge_lock(&locked, timeout)} {}
  ~ModelGuard() {
    if (ok()) midge_unlock(&locked_);
  }
  ModelGuard(const ModelGuard&) = delete;
  ModelGuard& operator=(const ModelGuard&) = delete;

  [[nodiscard]] bool ok() const { return status_.ok(); }
  Status status() const { return status_; }

  // A temporary guard would be gone before its tensor was used, so it has none.
  [[nodiscard]] TensorView input(size_t index) & {
    return {ok() ? calls().input(instance(), index) : midge_tensor{}};
  }
  [[nodiscard]] TensorView output(size_t index) & {
    return {ok() ? calls().output(instance(), index) : midge_tensor{}};
  }

  Status Invoke() {
    midge_run run{};
    return ok() ? Status{calls().invoke_for(instance(), &run, MIDGE_NO_BUDGET)} : status_;
  }
  Status Reset() { return ok() ? Status{calls().reset(instance())} : status_; }

 private:
  const midge_model_calls& calls() const { return *locked_.model_.calls; }
  void* instance() const { return locked_.model_.instance; }

  midge_locked_model& locked_;
  Status status_;
};

}  // namespace midge

#endif  // MIDGE_LOCKED_MODEL_HPP_
