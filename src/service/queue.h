// The requests that wait to start, in order of priority, and those that ended without starting and
// wait for the worker to answer them.
#pragma once

#include "midge/service.h"
#include "service/problem.h"

namespace midge::service {

// Call these three inside a Section.

// Returns why not. It may drop another request to make room.
Problem Enqueue(midge_service& service, midge_request& request);

// False if the request is not in the queue.
bool Dequeue(midge_service& service, const midge_request& request);

// A queued request joins the ended ones. A running one ends at its next yield point.
void End(midge_service& service, midge_request& request, Problem why);

// These two take a Section of their own.

// Why the request must end, if it must.
Problem EndingOf(const midge_service& service, const midge_request& request, uint32_t now);

// Removes all requests that ended before they started, and returns them as a list.
midge_request* TakeEnded(midge_service& service, uint32_t now);

}  // namespace midge::service
