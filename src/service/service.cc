#include "midge/service.h"

#include <string.h>

#include "service/overlap.h"
#include "service/queue.h"
#include "service/section.h"
#include "service/update.h"
#include "service/waiters.h"
#include "service/worker.h"

namespace midge::service {
namespace {

bool IsReady(const midge_service* service) { return service->config_.port != nullptr; }

midge_status CheckConfig(const midge_service_config& config) {
  if (config.port == nullptr) return StatusOf(Problem::kNoPort);
  if (config.models == nullptr || config.model_count == 0) return StatusOf(Problem::kNoModel);
  if (config.capacity == 0 || config.capacity > MIDGE_MAX_QUEUE_CAPACITY ||
      (config.when_full != MIDGE_REFUSE_NEW && config.when_full != MIDGE_DROP_OLDEST)) {
    return StatusOf(Problem::kBadQueue);
  }
  for (size_t index = 0; index < config.model_count; ++index) {
    const midge_model& model = config.models[index].model;
    const midge_status status = CheckSetUp(model);
    if (Failed(status)) return status;
    for (size_t earlier = 0; earlier < index; ++earlier) {
      if (OverlapOf(config.models[earlier].model, model) == Overlap::kLasting) {
        return StatusOf(Problem::kModelsOverlap, earlier, index);
      }
    }
  }
  return Success();
}

// Makes a change inside a Section, and then wakes the worker to look at it.
template <typename Change>
void TellWorker(midge_service& service, Change change) {
  const midge_port& port = *service.config_.port;
  {
    const Section section(port);
    change();
    if (!service.asleep_) return;
    service.asleep_ = false;
  }
  port.give(&service.wake_);
}

// A refusal is the request's answer too, unless it still awaits another.
midge_status Submit(midge_service& service, midge_request& request, const midge_update* update,
                    midge_status status) {
  if (!IsReady(&service)) return request.status = StatusOf(Problem::kNotInitialised);
  if (request.model >= service.config_.model_count) {
    status = StatusOf(Problem::kNoSuchModel, service.config_.model_count, request.model);
  }
  const uint32_t now = service.config_.port->ticks();
  TellWorker(service, [&] {
    if (request.service_ != nullptr) {
      status = StatusOf(Problem::kStillPending);
      return;
    }
    if (!Failed(status)) {
      status = StatusOf(service.stopped_ ? Problem::kStopped : Enqueue(service, request));
    }
    if (Failed(status)) {
      request.status = status;
      return;
    }
    request.service_ = &service;
    request.update_ = update;
    request.submitted_at_ = now;
    request.ending_ = 0;
  });
  return status;
}

// Lets in only the worker, and only if this is not one of its callbacks or interrupts.
bool BeginWork(midge_service& service) {
  const midge_port& port = *service.config_.port;
  void* task = port.current_task();
  if (task == nullptr) return false;
  if (Peek(port, service.worker_) == nullptr) AdoptWorker(service, task);
  const Section section(port);
  if (service.worker_ != task || service.working_) return false;
  service.working_ = true;
  return true;
}

void EndWork(midge_service& service, bool idle, uint32_t timeout) {
  const midge_port& port = *service.config_.port;
  {
    const Section section(port);
    service.working_ = false;
    if (!idle || timeout == 0 || service.queue_ != nullptr || service.ended_ != nullptr ||
        service.stopped_) {
      return;
    }
    service.asleep_ = true;
  }
  port.take(&service.wake_, timeout);
}

enum class Waiting : uint8_t { kImpossible, kByWorking, kByBlocking };

Waiting HowToWait(midge_service& service) {
  const midge_port& port = *service.config_.port;
  const void* task = port.current_task();
  const Section section(port);
  if (task == nullptr) return Waiting::kImpossible;
  if (task != service.worker_) return Waiting::kByBlocking;
  return service.working_ ? Waiting::kImpossible : Waiting::kByWorking;
}

}  // namespace
}  // namespace midge::service

using namespace midge::service;

midge_status midge_service_init(midge_service* service, const midge_service_config* config) {
  memset(service, 0, sizeof *service);
  const midge_status status = CheckConfig(*config);
  if (Failed(status)) return status;
  const midge_port& port = *config->port;
  if (!port.create_semaphore(&service->wake_)) return StatusOf(Problem::kKernelRefused);
  for (size_t index = 0; index < config->model_count; ++index) {
    midge_served_model& served = config->models[index];
    const midge_model model = served.model;
    memset(&served, 0, sizeof served);
    served.model = model;
  }
  service->config_ = *config;
  if (config->slice_cycles == 0) service->config_.slice_cycles = MIDGE_DEFAULT_SLICE_CYCLES;
  if (port.has_one_task) AdoptWorker(*service, port.current_task());
  return status;
}

void midge_service_serve(void* service) {
  auto& self = *static_cast<midge_service*>(service);
  while (IsReady(&self) && BeginWork(self)) {
    // Read first, so that the work below has seen the stop and ended every request.
    const bool is_last = Peek(*self.config_.port, self.stopped_);
    EndWork(self, !DoWork(self), MIDGE_FOREVER);
    if (is_last) return;
  }
}

bool midge_service_work(midge_service* service, uint32_t timeout) {
  if (!IsReady(service) || !BeginWork(*service)) return false;
  const bool worked = DoWork(*service);
  EndWork(*service, !worked, timeout);
  return worked;
}

void midge_service_set_worker(midge_service* service, void* task) {
  if (IsReady(service) && task != nullptr) AdoptWorker(*service, task);
}

midge_status midge_service_submit(midge_service* service, midge_request* request) {
  return Submit(*service, *request, nullptr, Success());
}

midge_status midge_service_swap(midge_service* service, midge_request* trial,
                                const midge_update* update) {
  return Submit(*service, *trial, update, CheckFile(*update));
}

bool midge_service_poll(midge_service* service, const midge_request* request) {
  return !IsReady(service) || IsAnswered(*service, *request);
}

bool midge_service_wait(midge_service* service, const midge_request* request, uint32_t timeout) {
  if (midge_service_poll(service, request)) return true;
  const Waiting waiting = timeout == 0 ? Waiting::kImpossible : HowToWait(*service);
  if (waiting == Waiting::kByBlocking) AwaitAnswer(*service, *request, timeout);
  if (waiting == Waiting::kByWorking) {
    const Countdown countdown(*service->config_.port, timeout);
    while (midge_service_work(service, 0) && !IsAnswered(*service, *request) &&
           countdown.Left() != 0) {
    }
  }
  return IsAnswered(*service, *request);
}

midge_status midge_service_run(midge_service* service, midge_request* request) {
  if (IsReady(service) && HowToWait(*service) == Waiting::kImpossible) {
    return StatusOf(Problem::kCannotBlock);
  }
  const midge_status status = midge_service_submit(service, request);
  if (Failed(status)) return status;
  midge_service_wait(service, request, MIDGE_FOREVER);
  return request->status;
}

void midge_service_cancel(midge_service* service, midge_request* request) {
  if (!IsReady(service)) return;
  TellWorker(*service, [&] {
    if (request->service_ == service) End(*service, *request, Problem::kCancelled);
  });
}

void midge_service_stop(midge_service* service) {
  if (IsReady(service)) TellWorker(*service, [&] { service->stopped_ = true; });
}

midge_model_statistics midge_service_model_statistics(midge_service* service, uint32_t model) {
  if (model >= service->config_.model_count) return {};
  const Section section(*service->config_.port);
  return service->config_.models[model].statistics_;
}

midge_queue_statistics midge_service_queue_statistics(midge_service* service) {
  if (!IsReady(service)) return {0, 0, -1};
  const midge_port& port = *service->config_.port;
  void* worker = Peek(port, service->worker_);
  const bool can_tell = worker != nullptr && port.unused_stack != nullptr;
  const int32_t unused_stack = can_tell ? port.unused_stack(worker) : -1;
  const Section section(port);
  return {service->depth_, service->greatest_depth_, unused_stack};
}
