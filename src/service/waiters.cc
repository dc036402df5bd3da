// No mutex guards this. A kernel may undo a change of priority that is made while one is held, or
// let that change undo the mutex's own inheritance.
#include "service/waiters.h"

#include "service/section.h"

// It lives on its task's stack. All but the semaphore change only inside a Section.
struct midge_waiter {
  midge_os_object semaphore;
  const midge_request* request;  // Null once the worker has promised to give the semaphore.
  int32_t priority;
  midge_waiter* next;
  midge_waiter* next_promised;
};

namespace midge::service {
namespace {

enum class Lender : uint8_t { kWaiter, kWorker };

// Only the worker knows that it has kept its promises, and no longer needs those tasks' priority.
int32_t WantedPriority(const midge_service& service, Lender lender) {
  int32_t priority = service.own_priority_;
  for (const midge_waiter* waiter = service.waiters_; waiter != nullptr; waiter = waiter->next) {
    const bool counts = waiter->request != nullptr || lender == Lender::kWaiter;
    if (counts && waiter->priority > priority) priority = waiter->priority;
  }
  return priority;
}

// Runs the worker at the priority of its most urgent waiter, so that no task in between can keep
// that one waiting. False if another task was preempted in here, and may yet set a stale priority.
bool LendPriority(midge_service& service, Lender lender) {
  constexpr int32_t kUnknown = INT32_MIN;
  const midge_port& port = *service.config_.port;
  if (port.priority == nullptr) return true;
  for (;;) {
    int32_t priority;
    {
      const Section section(port);
      priority = WantedPriority(service, lender);
      const bool is_set = priority == service.lent_priority_ && service.lenders_ == 0;
      if (is_set || service.worker_ == nullptr) return true;
      service.lent_priority_ = priority;
      ++service.lenders_;
    }
    port.set_priority(service.worker_, priority);
    const Section section(port);
    --service.lenders_;
    if (service.lent_priority_ == priority) return service.lenders_ == 0;
    service.lent_priority_ = kUnknown;
  }
}

bool IsAnsweredInSection(const midge_service& service, const midge_request& request) {
  return request.service_ == nullptr && service.answering_ != &request;
}

// False, with no effect, if the answer is there already.
bool Join(midge_service& service, midge_waiter& waiter, const midge_request& request) {
  const Section section(*service.config_.port);
  if (IsAnsweredInSection(service, request)) return false;
  waiter.request = &request;
  waiter.next = service.waiters_;
  service.waiters_ = &waiter;
  return true;
}

// False, with no effect, if the worker is about to give the semaphore.
bool Leave(midge_service& service, midge_waiter& waiter, bool was_given) {
  const Section section(*service.config_.port);
  if (waiter.request == nullptr && !was_given) return false;
  midge_waiter** link = &service.waiters_;
  while (*link != &waiter) link = &(*link)->next;
  *link = waiter.next;
  return true;
}

// Ends the answering, and promises to wake the request's waiters. It takes them all at once,
// because one that is woken may preempt the worker and wait for a new request at the same address.
midge_waiter* PromiseWaking(midge_service& service, const midge_request* request) {
  const Section section(*service.config_.port);
  service.answering_ = nullptr;
  midge_waiter* promised = nullptr;
  for (midge_waiter* waiter = service.waiters_; waiter != nullptr; waiter = waiter->next) {
    if (waiter->request != request) continue;
    waiter->request = nullptr;
    waiter->next_promised = promised;
    promised = waiter;
  }
  return promised;
}

}  // namespace

bool IsAnswered(midge_service& service, const midge_request& request) {
  const Section section(*service.config_.port);
  return IsAnsweredInSection(service, request);
}

void AwaitAnswer(midge_service& service, const midge_request& request, uint32_t timeout) {
  const midge_port& port = *service.config_.port;
  const Countdown countdown(port, timeout);
  midge_waiter waiter;
  // The service's own semaphore was made the same way, so this does not fail.
  port.create_semaphore(&waiter.semaphore);
  waiter.priority = port.priority != nullptr ? port.priority(port.current_task()) : 0;
  // A callback may have submitted the request again by the time this task wakes.
  for (uint32_t left = timeout; left != 0 && Join(service, waiter, request);
       left = countdown.Left()) {
    const bool is_lent = LendPriority(service, Lender::kWaiter);
    bool was_given = port.take(&waiter.semaphore, is_lent ? left : 1);
    while (!Leave(service, waiter, was_given)) {
      LendPriority(service, Lender::kWaiter);
      was_given = port.take(&waiter.semaphore, 1);
    }
  }
  LendPriority(service, Lender::kWaiter);
  port.destroy_semaphore(&waiter.semaphore);
}

void WakeWaitersOf(midge_service& service, const midge_request* request) {
  midge_waiter* promised = PromiseWaking(service, request);
  if (promised == nullptr) return;
  while (promised != nullptr) {
    // Once it is given, the waiter may be gone.
    midge_os_object* semaphore = &promised->semaphore;
    promised = promised->next_promised;
    service.config_.port->give(semaphore);
  }
  LendPriority(service, Lender::kWorker);
}

void AdoptWorker(midge_service& service, void* task) {
  const midge_port& port = *service.config_.port;
  const int32_t priority = port.priority != nullptr ? port.priority(task) : 0;
  {
    const Section section(port);
    if (service.worker_ != nullptr) return;
    service.own_priority_ = service.lent_priority_ = priority;
    service.worker_ = task;
  }
  LendPriority(service, Lender::kWaiter);
}

}  // namespace midge::service
