#include "support/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "support/failure.h"
#include "support/files.h"
#include "support/interrupts.h"
#include "support/text.h"

namespace midge::host {
namespace {

// Returns zero or an errno value.
int Spawn(const Command& command, int output, pid_t& child) {
  std::vector<char*> argv;
  argv.reserve(command.arguments.size() + 1);
  for (const std::string& argument : command.arguments) {
    argv.push_back(const_cast<char*>(argument.c_str()));
  }
  argv.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (!command.folder.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());
  }
  const int error = posix_spawn(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

// Reads until the child closes its end. Returns false if the time ran out first.
bool Collect(int source, int timeout_seconds, std::string& output) {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + std::chrono::seconds(timeout_seconds);
  constexpr int kPollMilliseconds = 200;
  while (timeout_seconds == 0 || Clock::now() < deadline) {
    pollfd request = {source, POLLIN, 0};
    if (poll(&request, 1, kPollMilliseconds) <= 0) continue;
    char block[1 << 16];
    const ssize_t count = read(source, block, sizeof block);
    if (count == 0 || (count < 0 && errno != EINTR)) return true;
    if (count > 0 && output.size() < kMaxBytes) output.append(block, static_cast<size_t>(count));
  }
  return false;
}

// Gives it a second to remove its own temporary files.
void Stop(pid_t child) {
  constexpr int kPolls = 100, kPollMilliseconds = 10;
  kill(child, SIGTERM);
  for (int i = 0; i < kPolls; ++i) {
    if (waitpid(child, nullptr, WNOHANG) != 0) return;
    poll(nullptr, 0, kPollMilliseconds);
  }
  kill(child, SIGKILL);
}

std::string SearchPath(std::string_view name, std::string_view remedy) {
  const char* search_path = std::getenv("PATH");
  for (const std::string& folder : Split(search_path ? search_path : "", ":")) {
    const auto candidate = std::filesystem::absolute(folder) / name;
    if (access(candidate.c_str(), X_OK) == 0) return candidate;
  }
  throw MissingProgram(fmt::format("{} is not on PATH. {}", name, remedy));
}

}  // namespace

std::string FindProgram(std::string_view name, std::string_view packages) {
  return SearchPath(name, fmt::format("On Debian or Ubuntu: sudo apt install {}", packages));
}

std::string FindUsersProgram(const std::string& name) {
  if (name.find('/') != std::string::npos) return name;
  return SearchPath(name, "Add its folder to PATH, or give its full path.");
}

Completion Execute(const Command& command) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) Fail("cannot make a pipe: {}.", std::strerror(errno));
  pid_t child = 0;
  auto held = HoldInterrupts();
  const int error = Spawn(command, ends[1], child);
  close(ends[1]);
  if (error != 0) {
    close(ends[0]);
    Fail("cannot start {}: {}.", command.arguments[0], std::strerror(error));
  }

  Completion completion;
  {
    const OnInterrupt stop([child] { Stop(child); });
    held.unlock();
    completion.timed_out = !Collect(ends[0], command.timeout_seconds, completion.output);
  }
  close(ends[0]);
  if (completion.timed_out) kill(child, SIGKILL);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  completion.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return completion;
}

std::string ExecuteOrFail(const Command& command, std::string_view purpose) {
  Completion completion = Execute(command);
  if (completion.status != 0) Fail("cannot {}:\n{}", purpose, completion.output);
  return std::move(completion.output);
}

}  // namespace midge::host
