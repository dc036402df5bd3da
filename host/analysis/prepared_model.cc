#include "analysis/prepared_model.h"

#include <algorithm>
#include <cstring>

#include "analysis/fact_recorder.h"
#include "runtime/interpreter.h"
#include "support/failure.h"
#include "support/text.h"

namespace midge::host {

PreparedModel::PreparedModel(std::string name, std::string_view file, const SetUpOptions& options)
    : name_(std::move(name)),
      options_(options),
      file_size_(file.size()),
      file_(Allocate(file.size())) {
  std::copy(file.begin(), file.end(), file_.get());

  const size_t arena_bytes = FindArenaSize();
  arena_ = Allocate(arena_bytes);
  std::memset(arena_.get(), options.arena_fill, arena_bytes);
  FactRecorder recorder;
  Require(SetUp(arena_bytes, &recorder));
  facts_ = recorder.Facts(interpreter_, Model(reinterpret_cast<const uint8_t*>(file_.get()),
                                              static_cast<uint32_t>(file_size_)));
}

void PreparedModel::Require(const midge_status& status) const {
  if (status.code == MIDGE_OK) return;
  char probe[1];
  std::string text(midge_describe(&interpreter_, &status, probe, sizeof probe), '\0');
  midge_describe(&interpreter_, &status, text.data(), text.size() + 1);

  std::vector<std::string> lines = Split(text, "\n");
  std::transform(lines.begin(), lines.end(), lines.begin(), Printable);
  Fail("{}: {}", name_, Join(lines, "\n"));
}

// Of the exact size, so that the sanitizers see any access past the end.
PreparedModel::Memory PreparedModel::Allocate(size_t bytes) const {
  void* memory = nullptr;
  if (posix_memalign(&memory, kArenaAlignment, std::max<size_t>(bytes, 1)) != 0) {
    Fail("{}: it needs {} bytes of memory, which this computer did not grant.", name_,
         Grouped(bytes));
  }
  return Memory(static_cast<char*>(memory));
}

midge_status PreparedModel::SetUp(size_t arena_bytes, Recorder* recorder) {
  midge_config config = {file_.get(), file_size_, midge_all_ops(), arena_.get(), arena_bytes, {}};
  config.options.max_loop_turns = options_.max_loop_turns;
  Settings settings;
  settings.target.isa = options_.isa;
  settings.recorder = recorder;
  return Setup(interpreter_, config, settings);
}

// The arena grows only while set-up finds nothing else wrong, and to a size that the model
// declares only once that is known to be the exact need. Set-up refuses a need above kMaxOffset.
size_t PreparedModel::FindArenaSize() {
  for (size_t size = size_t{1} << 18;; size *= 4) {
    arena_.reset();
    arena_ = Allocate(size);
    const midge_status status = SetUp(size, nullptr);
    if (status.code != MIDGE_ARENA_TOO_SMALL || size > kMaxOffset) {
      Require(status);
      return midge_arena_used(&interpreter_);
    }
    if (status.detail == MIDGE_NEED_EXACT) return static_cast<size_t>(status.needed);
  }
}

}  // namespace midge::host
