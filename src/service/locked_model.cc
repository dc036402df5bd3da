#include "midge/locked_model.h"

#include "service/problem.h"
#include "service/section.h"

namespace midge::service {
namespace {

bool IsHolder(const midge_locked_model& locked, const void* task) {
  const Section section(*locked.port_);
  return task != nullptr && locked.holder_ == task;
}

void SetHolder(midge_locked_model& locked, void* task) {
  const Section section(*locked.port_);
  locked.holder_ = task;
}

}  // namespace
}  // namespace midge::service

using namespace midge::service;

midge_status midge_locked_model_init(midge_locked_model* locked, const midge_port* port,
                                     midge_model model) {
  locked->port_ = nullptr;
  if (port == nullptr) return StatusOf(Problem::kNoPort);
  if (model.calls == nullptr) return StatusOf(Problem::kNoModel);
  if (!port->create_mutex(&locked->mutex_)) return StatusOf(Problem::kKernelRefused);
  locked->model_ = model;
  locked->holder_ = nullptr;
  locked->port_ = port;
  return Success();
}

midge_status midge_lock(midge_locked_model* locked, uint32_t timeout) {
  if (locked->port_ == nullptr) return StatusOf(Problem::kNotInitialised);
  void* task = locked->port_->current_task();
  if (task == nullptr) return StatusOf(Problem::kCannotBlock);
  // Some kernels would deadlock here, and others would let the inner caller spoil the inputs.
  if (IsHolder(*locked, task)) return StatusOf(Problem::kLockHeld);
  if (!locked->port_->lock(&locked->mutex_, timeout)) return StatusOf(Problem::kLockTimedOut);
  SetHolder(*locked, task);
  return Success();
}

midge_status midge_unlock(midge_locked_model* locked) {
  if (locked->port_ == nullptr) return StatusOf(Problem::kNotInitialised);
  if (!IsHolder(*locked, locked->port_->current_task())) return StatusOf(Problem::kNotHolder);
  SetHolder(*locked, nullptr);
  locked->port_->unlock(&locked->mutex_);
  return Success();
}
