// The tasks that wait for an answer, and the priority that they lend to the worker.
#pragma once

#include "midge/service.h"

namespace midge::service {

// What is left of a timeout that began when this was made.
class Countdown {
 public:
  Countdown(const midge_port& port, uint32_t timeout)
      : port_(port), timeout_(timeout), began_(port.ticks()) {}

  uint32_t Left() const {
    if (timeout_ == MIDGE_FOREVER) return MIDGE_FOREVER;
    const uint32_t passed = port_.ticks() - began_;
    return passed < timeout_ ? timeout_ - passed : 0;
  }

 private:
  const midge_port& port_;
  uint32_t timeout_;
  uint32_t began_;
};

bool IsAnswered(midge_service& service, const midge_request& request);

// Blocks the calling task until the request is answered or the time is up.
void AwaitAnswer(midge_service& service, const midge_request& request, uint32_t timeout);

// Ends the answering of a request, which may no longer exist.
void WakeWaitersOf(midge_service& service, const midge_request* request);

// It does nothing if there is a worker already.
void AdoptWorker(midge_service& service, void* task);

}  // namespace midge::service
