#include "service/waiters.h"

#include "service/section.h"

// It lives on its task's stack. The service's mutex guards the list, and keeps a waiter from
// leaving while the worker wakes it.
struct midge_waiter {
  midge_os_object semaphore;
  const midge_request* request;  // Null once it is woken.
  int32_t priority;
  midge_waiter* next;
};

namespace midge::service {
namespace {

// Runs the worker at the priority of its most urgent waiter, so that no task in between can keep
// that one waiting.
void LendPriority(midge_service& service) {
  const midge_port& port = *service.config_.port;
  if (port.priority == nullptr || service.worker_ == nullptr) return;
  int32_t priority = service.own_priority_;
  for (const midge_waiter* waiter = service.waiters_; waiter != nullptr; waiter = waiter->next) {
    if (waiter->request != nullptr && waiter->priority > priority) priority = waiter->priority;
  }
  if (priority == service.lent_priority_) return;
  service.lent_priority_ = priority;
  port.set_priority(service.worker_, priority);
}

template <typename Change>
void ChangeWaiters(midge_service& service, Change change) {
  const midge_port& port = *service.config_.port;
  port.lock(&service.waiters_mutex_, MIDGE_FOREVER);
  change();
  LendPriority(service);
  port.unlock(&service.waiters_mutex_);
}

// Sleeps once. The list's links change inside a Section too, since the worker looks there whether
// anybody waits.
void Sleep(midge_service& service, const midge_request& request, midge_waiter& waiter,
           uint32_t timeout) {
  const midge_port& port = *service.config_.port;
  waiter.request = &request;
  ChangeWaiters(service, [&] {
    const Section section(port);
    waiter.next = service.waiters_;
    service.waiters_ = &waiter;
  });
  if (!IsAnswered(service, request)) port.take(&waiter.semaphore, timeout);
  ChangeWaiters(service, [&] {
    midge_waiter** link = &service.waiters_;
    while (*link != &waiter) link = &(*link)->next;
    const Section section(port);
    *link = waiter.next;
  });
}

}  // namespace

bool IsAnswered(midge_service& service, const midge_request& request) {
  const Section section(*service.config_.port);
  return request.service_ == nullptr && service.answering_ != &request;
}

void AwaitAnswer(midge_service& service, const midge_request& request, uint32_t timeout) {
  const midge_port& port = *service.config_.port;
  const Countdown countdown(port, timeout);
  midge_waiter waiter;
  // The service's own semaphore was made the same way, so this does not fail.
  port.create_semaphore(&waiter.semaphore);
  waiter.priority = port.priority != nullptr ? port.priority(port.current_task()) : 0;
  // A callback may have submitted the request again by the time this task wakes.
  for (uint32_t left = timeout; left != 0 && !IsAnswered(service, request);
       left = countdown.Left()) {
    Sleep(service, request, waiter, left);
  }
  port.destroy_semaphore(&waiter.semaphore);
}

void WakeWaitersOf(midge_service& service, const midge_request* request) {
  const midge_port& port = *service.config_.port;
  {
    const Section section(port);
    service.answering_ = nullptr;
    if (service.waiters_ == nullptr) return;
  }
  ChangeWaiters(service, [&] {
    for (midge_waiter* waiter = service.waiters_; waiter != nullptr; waiter = waiter->next) {
      if (waiter->request != request) continue;
      waiter->request = nullptr;
      port.give(&waiter->semaphore);
    }
  });
}

void AdoptWorker(midge_service& service, void* task) {
  const midge_port& port = *service.config_.port;
  // Not under the mutex, through which a waiter could raise it.
  const int32_t priority = port.priority != nullptr ? port.priority(task) : 0;
  const auto adopt = [&] {
    const Section section(port);
    if (service.worker_ != nullptr) return;
    service.own_priority_ = service.lent_priority_ = priority;
    service.worker_ = task;
  };
  if (port.current_task() == nullptr) {  // The scheduler has not started, so nobody waits.
    adopt();
  } else {
    ChangeWaiters(service, adopt);
  }
}

}  // namespace midge::service
