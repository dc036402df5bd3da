#include "service/queue.h"

#include "service/section.h"

namespace midge::service {
namespace {

// Moves the request that `link` leads to from the queue to the end of the ended ones.
void EndQueued(midge_service& service, midge_request*& link, Problem why) {
  midge_request& request = *link;
  link = request.next_;
  --service.depth_;
  request.ending_ = static_cast<uint8_t>(why);
  request.next_ = nullptr;
  (service.ended_ == nullptr ? service.ended_ : service.last_ended_->next_) = &request;
  service.last_ended_ = &request;
}

// The link that leads to the request; it is null if that is not queued.
midge_request*& LinkTo(midge_service& service, const midge_request& request) {
  midge_request** link = &service.queue_;
  while (*link != nullptr && *link != &request) link = &(*link)->next_;
  return *link;
}

bool DropOldest(midge_service& service, int32_t highest_priority) {
  midge_request** oldest = &service.queue_;
  for (midge_request** link = oldest; *link != nullptr; link = &(*link)->next_) {
    if ((*link)->priority < (*oldest)->priority) oldest = link;
  }
  if ((*oldest)->priority > highest_priority) return false;
  EndQueued(service, *oldest, Problem::kDropped);
  return true;
}

Problem WhyEnd(const midge_service& service, const midge_request& request, uint32_t now) {
  if (request.ending_ != 0) return static_cast<Problem>(request.ending_);
  if (service.stopped_) return Problem::kStopped;
  // Signed, because the request may have come after `now` was read.
  const auto age = static_cast<int32_t>(now - request.submitted_at_);
  const bool is_late =
      request.deadline != 0 && age > 0 && static_cast<uint32_t>(age) > request.deadline;
  return is_late ? Problem::kExpired : Problem::kNone;
}

}  // namespace

Problem Enqueue(midge_service& service, midge_request& request) {
  midge_model_statistics& statistics = service.config_.models[request.model].statistics_;
  if (service.depth_ == service.config_.capacity &&
      !(service.config_.when_full == MIDGE_DROP_OLDEST && DropOldest(service, request.priority))) {
    ++statistics.refused;
    return Problem::kRefused;
  }
  midge_request** link = &service.queue_;
  while (*link != nullptr && (*link)->priority >= request.priority) link = &(*link)->next_;
  request.next_ = *link;
  *link = &request;
  ++statistics.accepted;
  if (++service.depth_ > service.greatest_depth_) service.greatest_depth_ = service.depth_;
  return Problem::kNone;
}

bool Dequeue(midge_service& service, const midge_request& request) {
  midge_request*& link = LinkTo(service, request);
  if (link == nullptr) return false;
  link = request.next_;
  --service.depth_;
  return true;
}

void End(midge_service& service, midge_request& request, Problem why) {
  if (request.ending_ != 0) return;
  request.ending_ = static_cast<uint8_t>(why);
  midge_request*& link = LinkTo(service, request);
  if (link != nullptr) EndQueued(service, link, why);
}

Problem EndingOf(const midge_service& service, const midge_request& request, uint32_t now) {
  const Section section(*service.config_.port);
  return WhyEnd(service, request, now);
}

midge_request* TakeEnded(midge_service& service, uint32_t now) {
  const Section section(*service.config_.port);
  for (midge_request** link = &service.queue_; *link != nullptr;) {
    const Problem why = WhyEnd(service, **link, now);
    if (why == Problem::kNone) {
      link = &(*link)->next_;
    } else {
      EndQueued(service, *link, why);
    }
  }
  midge_request* ended = service.ended_;
  service.ended_ = nullptr;
  return ended;
}

}  // namespace midge::service
