// Leaves nothing behind when SIGINT, SIGTERM or SIGHUP ends the program.
#pragma once

#include <functional>
#include <list>
#include <mutex>

namespace midge::host {

// From now on such a signal runs each OnInterrupt, the newest first, and then ends the program as
// it would have. For main() to call: a program that merely loads this library keeps its handlers.
void CleanUpOnSignals();

// Never returns once such a signal has come, so that nothing is finished or reported after it.
void YieldToInterrupt();

// While this exists, the clean-up waits.
std::unique_lock<std::recursive_mutex> HoldInterrupts();

// What to undo if the program is interrupted while this exists. It runs in another thread.
class OnInterrupt {
 public:
  explicit OnInterrupt(std::function<void()> undo);
  ~OnInterrupt();
  OnInterrupt(const OnInterrupt&) = delete;
  OnInterrupt& operator=(const OnInterrupt&) = delete;

 private:
  std::list<std::function<void()>>::iterator entry_;
};

}  // namespace midge::host
