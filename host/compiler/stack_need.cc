#include "compiler/stack_need.h"

#include <algorithm>
#include <string>
#include <string_view>

namespace midge::host {
namespace {

constexpr Isa kColumns[] = {Isa::kDsp, Isa::kHelium, Isa::kThumb1, Isa::kRv32};

struct Row {
  std::string_view name;
  uint16_t bytes[std::size(kColumns)];
};

constexpr Row kRows[] = {
#include "compiler/kernel_stacks.def"
};

// A name that the table lacks, such as the caller of a user's function, gets the largest need.
size_t KernelStackOf(std::string_view name, Isa isa) {
  const bool listed = std::any_of(std::begin(kRows), std::end(kRows),
                                  [&](const Row& row) { return row.name == name; });
  size_t bytes = 0;
  for (const Row& row : kRows) {
    for (size_t column = 0; column < std::size(kColumns); ++column) {
      if ((row.name == name || !listed) && (isa == kColumns[column] || isa == Isa::kPortable)) {
        bytes = std::max<size_t>(bytes, row.bytes[column]);
      }
    }
  }
  return bytes;
}

size_t NeedOf(const Image& image, const std::string& calls) {
  size_t kernel_bytes = 0;
  for (const ImageKernel& kernel : image.kernels) {
    kernel_bytes = std::max(kernel_bytes, KernelStackOf(kernel.name, image.isa));
  }
  const size_t fill_bytes =
      image.reset_steps.empty() ? 0 : KernelStackOf("portable::Fill", image.isa);
  const size_t proved = std::max(KernelStackOf(calls + " above", image.isa) + kernel_bytes,
                                 KernelStackOf(calls + " alone", image.isa) + fill_bytes);
  // An eighth more, for other compilers and flags.
  return (proved + proved / 8 + 7) / 8 * 8;
}

}  // namespace

// Checked mode is a monitor.
size_t StackNeed(const Image& image) {
  return NeedOf(image, image.checked() ? "monitored" : "plain");
}

size_t MonitoredStackNeed(const Image& image) {
  return std::max(StackNeed(image), NeedOf(image, "monitored"));
}

}  // namespace midge::host
