#include "cli/progress_bar.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <string>

#include "support/text.h"

namespace midge::host {
namespace {

constexpr char kClearLine[] = "\r\x1b[K";

}  // namespace

ProgressBar::ProgressBar(size_t total)
    : total_(total), visible_(total > 1 && isatty(STDERR_FILENO) != 0) {
  Show(0);
}

ProgressBar::~ProgressBar() {
  if (visible_) std::fputs(kClearLine, stderr);
}

void ProgressBar::Show(size_t done) {
  constexpr size_t kWidth = 30;
  const Clock::time_point now = Clock::now();
  if (!visible_ || (now < next_drawing_ && done != total_)) return;
  next_drawing_ = now + std::chrono::milliseconds(100);

  std::string bar(kWidth * done / total_, '#');
  bar.resize(kWidth, '.');
  fmt::print(stderr, "{}[{}] {} of {}", kClearLine, bar, Grouped(done), Grouped(total_));
  if (done == 0) return;
  const double each = std::chrono::duration<double>(now - start_).count() / done;
  fmt::print(stderr, ", {:.0f} s left", each * (total_ - done));
}

}  // namespace midge::host
