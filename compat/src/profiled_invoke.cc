// Gives a profiler one event for each operator, though a node may be no step or several.
#include "model_access.h"
#include "reporting.h"
#include "runtime/invoke.h"

namespace midge::tflm {
namespace {

class Events {
 public:
  explicit Events(Session& session)
      : profiler_(*session.profiler), model_(OpenModel(session.model)) {}

  void Before(const midge_step& step) {
    if (step.node < 0) return;
    if (step.subgraph == 0) {
      Close(inner_);
      if (outer_.node == step.node) return;
      PassTo(step.node);
      Open(outer_, 0, step.node);
      next_ = step.node + 1;
    } else if (inner_.subgraph != step.subgraph || inner_.node != step.node) {
      Close(inner_);
      Open(inner_, step.subgraph, step.node);
    }
  }

  void Finish(bool completed) {
    Close(inner_);
    PassTo(completed ? static_cast<int32_t>(model_.Nodes(0).size()) : 0);
  }

 private:
  struct Event {
    int32_t subgraph = 0;
    int32_t node = -1;
    uint32_t handle = 0;
  };

  void Open(Event& event, int32_t subgraph, int32_t node) {
    event = {subgraph, node, profiler_.BeginEvent(NameOfNode(model_, subgraph, node))};
  }

  void Close(Event& event) {
    if (event.node >= 0) profiler_.EndEvent(event.handle);
    event.node = -1;
  }

  // The nodes before this one that had no step get an empty event.
  void PassTo(int32_t node) {
    Close(outer_);
    for (; next_ < node && model_.size() != 0; ++next_) {
      Open(outer_, 0, next_);
      Close(outer_);
    }
  }

  tflite::MicroProfilerInterface& profiler_;
  Model model_;
  // A node of the main graph stays open round the nodes of the subgraphs that it calls.
  Event outer_;
  Event inner_;
  int32_t next_ = 0;
};

}  // namespace

midge_status InvokeProfiled(Session& session) {
  Events events(session);
  const auto before = [](void* context, const midge_step* step) {
    static_cast<Events*>(context)->Before(*step);
    return true;
  };
  const midge_observer observer = {before, nullptr, &events};
  const midge_status status = InvokeObserved(session.interpreter, &observer);
  events.Finish(status.code == MIDGE_OK);
  return status;
}

}  // namespace midge::tflm
