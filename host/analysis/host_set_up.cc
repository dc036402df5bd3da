#include "analysis/host_set_up.h"

#include <algorithm>

#include "ops/plan_layout.h"
#include "support/failure.h"
#include "support/text.h"

namespace midge::host {

AlignedBytes::AlignedBytes(size_t size) : size_(size) {
  void* memory = nullptr;
  if (posix_memalign(&memory, kArenaAlignment, std::max<size_t>(size, 1)) != 0) {
    Fail("the model needs {} bytes of memory, which this computer did not grant.", Grouped(size));
  }
  data_.reset(static_cast<char*>(memory));
}

AlignedBytes::AlignedBytes(std::string_view content) : AlignedBytes(content.size()) {
  std::copy(content.begin(), content.end(), data());
}

Model ModelIn(std::string_view file) {
  return {reinterpret_cast<const uint8_t*>(file.data()), static_cast<uint32_t>(file.size())};
}

// The arena grows only while set-up finds nothing else wrong, and to a size that the model
// declares only once that is known to be the exact need. Set-up refuses a need above kMaxOffset.
midge_status GrowArena(AlignedBytes& arena, size_t first_size,
                       const std::function<midge_status()>& set_up) {
  for (size_t size = first_size;;) {
    arena = {};
    arena = AlignedBytes(size);
    const midge_status status = set_up();
    if (status.code != MIDGE_ARENA_TOO_SMALL || size > kMaxOffset) return status;
    size = status.detail == MIDGE_NEED_EXACT ? static_cast<size_t>(status.needed) : size * 4;
  }
}

std::string Describe(const midge_interpreter& interpreter, const midge_status& status) {
  char probe[1];
  std::string text(midge_describe(&interpreter, &status, probe, sizeof probe), '\0');
  midge_describe(&interpreter, &status, text.data(), text.size() + 1);

  std::vector<std::string> lines = Split(text, "\n");
  std::transform(lines.begin(), lines.end(), lines.begin(), Printable);
  return Join(lines, "\n");
}

}  // namespace midge::host
