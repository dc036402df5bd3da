#include "service/worker.h"

#include "service/overlap.h"
#include "service/queue.h"
#include "service/section.h"
#include "service/tensors.h"
#include "service/update.h"
#include "service/waiters.h"

// Keeps a function's locals off the stack on which the kernels run.
#if defined(__GNUC__)
#define MIDGE_OWN_FRAME __attribute__((noinline))
#else
#define MIDGE_OWN_FRAME
#endif

namespace midge::service {
namespace {

void AddTime(uint32_t ticks, uint32_t& longest, uint64_t& total) {
  if (ticks > longest) longest = ticks;
  total += ticks;
}

uint32_t& CountOf(midge_model_statistics& statistics, const midge_status& status) {
  switch (status.code) {
    case MIDGE_OK:
      return statistics.succeeded;
    case MIDGE_CANCELLED:
      return statistics.cancelled;
    case MIDGE_TIMED_OUT:
      return statistics.expired;
    case MIDGE_QUEUE_FULL:
      return statistics.dropped;
    default:
      return statistics.failed;
  }
}

void Answer(midge_service& service, midge_request& request, const midge_status& status) {
  // Whoever the callback wakes may reuse or destroy the request, so it is released first.
  const auto done = request.done;
  {
    const Section section(*service.config_.port);
    ++CountOf(service.config_.models[request.model].statistics_, status);
    request.status = status;
    request.service_ = nullptr;
    service.answering_ = &request;
  }
  if (done != nullptr) done(&request, &status);
  WakeWaitersOf(service, &request);
}

// Answers the request that a model has started.
void Finish(midge_service& service, midge_served_model& served, const midge_status& status) {
  midge_request& request = *served.request_;
  served.request_ = nullptr;
  {
    const Section section(*service.config_.port);
    midge_model_statistics& statistics = served.statistics_;
    AddTime(served.run_ticks_, statistics.longest_run, statistics.total_run);
    if (request.update_ != nullptr && !Failed(status)) {
      served.model = served.running_;
      ++statistics.swaps;
    }
  }
  Answer(service, request, status);
}

MIDGE_OWN_FRAME void Deliver(midge_service& service, midge_served_model& served,
                             midge_status& status) {
  midge_request& request = *served.request_;
  const midge_model& model = served.running_;
  const bool is_trial = request.update_ != nullptr;
  if (!Failed(status) && is_trial) status = CheckTrialOutput(*request.update_);
  if (!Failed(status)) status = ReadOutputs(request, model);
  if (!Failed(status) && is_trial) status = model.calls->reset(model.instance);
  Finish(service, served, status);
}

void Abandon(midge_service& service, midge_served_model& served, Problem why) {
  const midge_model& model = served.running_;
  midge_status status = StatusOf(why);
  status.detail = model.calls->cancel(model.instance, &served.run_).detail;
  // Half of an invoke has reached the state, which would spoil every later answer.
  if (status.detail != 0) {
    const midge_status reset = model.calls->reset(model.instance);
    if (Failed(reset)) status = reset;
  }
  Finish(service, served, status);
}

// It takes the list just once, so that a flood of drops cannot keep the worker from running.
MIDGE_OWN_FRAME bool AnswerEnded(midge_service& service) {
  const uint32_t now = service.config_.port->ticks();
  midge_request* ended = TakeEnded(service, now);
  bool answered = ended != nullptr;
  while (ended != nullptr) {
    midge_request& request = *ended;
    ended = request.next_;
    Answer(service, request, StatusOf(static_cast<Problem>(request.ending_)));
  }
  for (size_t index = 0; index < service.config_.model_count; ++index) {
    midge_served_model& served = service.config_.models[index];
    if (served.request_ == nullptr) continue;
    const Problem why = EndingOf(service, *served.request_, now);
    if (why == Problem::kNone) continue;
    Abandon(service, served, why);
    answered = true;
  }
  return answered;
}

// The most urgent paused run; with `blocking`, only among those that must end before that starts.
midge_served_model* MostUrgentRun(const midge_service& service, const midge_request* blocking) {
  midge_served_model* best = nullptr;
  for (size_t index = 0; index < service.config_.model_count; ++index) {
    midge_served_model& served = service.config_.models[index];
    if (served.request_ == nullptr) continue;
    // Where an update's model lies is not known before its set-up.
    if (blocking != nullptr && blocking->update_ == nullptr && blocking->model != index &&
        OverlapOf(served.running_, service.config_.models[blocking->model].model) ==
            Overlap::kNone) {
      continue;
    }
    if (best == nullptr || served.request_->priority > best->request_->priority) best = &served;
  }
  return best;
}

// Takes the request out of the queue, unless it has just been cancelled or dropped.
bool Claim(midge_service& service, midge_request& request, bool overtakes) {
  const midge_port& port = *service.config_.port;
  midge_served_model& served = service.config_.models[request.model];
  const uint32_t now = port.ticks();
  const Section section(port);
  if (!Dequeue(service, request)) return false;
  midge_model_statistics& statistics = served.statistics_;
  ++statistics.started;
  if (overtakes) ++statistics.overtakes;
  AddTime(now - request.submitted_at_, statistics.longest_wait, statistics.total_wait);
  served.request_ = &request;
  served.running_ = request.update_ != nullptr ? request.update_->model : served.model;
  served.run_ticks_ = 0;
  return true;
}

MIDGE_OWN_FRAME bool Load(midge_service& service, midge_served_model& served) {
  midge_request& request = *served.request_;
  midge_status status = request.update_ != nullptr ? PrepareUpdate(service, request) : Success();
  if (!Failed(status)) status = WriteInputs(request, served.running_);
  if (Failed(status)) Finish(service, served, status);
  return !Failed(status);
}

// The model to run a slice of, if any. It starts a request if one should overtake.
MIDGE_OWN_FRAME midge_served_model* Choose(midge_service& service, bool& worked) {
  // Only the worker answers, so the request outlasts this function even if it leaves the queue.
  midge_request* first = Peek(*service.config_.port, service.queue_);
  midge_served_model* paused = MostUrgentRun(service, nullptr);
  if (first == nullptr && paused == nullptr) return nullptr;
  worked = true;
  if (paused != nullptr) {
    if (first == nullptr || first->priority <= paused->request_->priority) return paused;
    // A run in the way inherits the priority, so that nothing less urgent delays it.
    if (midge_served_model* in_the_way = MostUrgentRun(service, first)) return in_the_way;
  }
  midge_served_model& served = service.config_.models[first->model];
  return Claim(service, *first, paused != nullptr) && Load(service, served) ? &served : nullptr;
}

}  // namespace

bool DoWork(midge_service& service) {
  bool worked = AnswerEnded(service);
  midge_served_model* served = Choose(service, worked);
  if (served == nullptr) return worked;

  const uint32_t began = service.config_.port->ticks();
  midge_status status = served->running_.calls->invoke_for(served->running_.instance, &served->run_,
                                                           service.config_.slice_cycles);
  served->run_ticks_ += service.config_.port->ticks() - began;
  if (status.code != MIDGE_PAUSED) Deliver(service, *served, status);
  return true;
}

}  // namespace midge::service
