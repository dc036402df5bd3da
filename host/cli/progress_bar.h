#pragma once

#include <chrono>
#include <cstddef>

namespace midge::host {

// On standard error, if that is a terminal and there is more than one thing to do.
class ProgressBar {
 public:
  explicit ProgressBar(size_t total);
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void Show(size_t done);

 private:
  using Clock = std::chrono::steady_clock;

  size_t total_;
  bool visible_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_drawing_ = start_;
};

}  // namespace midge::host
