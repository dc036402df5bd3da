#include "support/interrupts.h"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

namespace midge::host {
namespace {

struct Registry {
  std::recursive_mutex mutex;
  std::list<std::function<void()>> undos;
};

// Never destroyed, since a signal may come while the program exits.
Registry& TheRegistry() {
  static Registry& registry = *new Registry;
  return registry;
}

std::atomic<int> caught_signal;
sem_t signal_came;

// A handler may do next to nothing, so a thread does the work.
void Catch(int number) {
  caught_signal = number;
  sem_post(&signal_came);
}

void AwaitSignal() {
  while (sem_wait(&signal_came) != 0) {
  }
  TheRegistry().mutex.lock();
  for (const auto& undo : TheRegistry().undos) undo();
  std::signal(caught_signal, SIG_DFL);
  std::raise(caught_signal);
}

void Handle(int number, void (*handler)(int)) {
  struct sigaction action = {};
  sigaction(number, nullptr, &action);
  if (action.sa_handler == SIG_IGN) return;  // As under nohup.
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(number, &action, nullptr);
}

}  // namespace

void CleanUpOnSignals() {
  sem_init(&signal_came, 0, 0);
  std::thread(AwaitSignal).detach();
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) Handle(number, Catch);
  // A write past `ulimit -f` then fails as one to a full disk does.
  Handle(SIGXFSZ, [](int) {});
}

void YieldToInterrupt() {
  while (caught_signal != 0) pause();
}

std::unique_lock<std::recursive_mutex> HoldInterrupts() {
  return std::unique_lock(TheRegistry().mutex);
}

OnInterrupt::OnInterrupt(std::function<void()> undo) {
  const auto held = HoldInterrupts();
  auto& undos = TheRegistry().undos;
  entry_ = undos.insert(undos.begin(), std::move(undo));
}

OnInterrupt::~OnInterrupt() {
  const auto held = HoldInterrupts();
  TheRegistry().undos.erase(entry_);
}

}  // namespace midge::host
