#include "analysis/prepared_model.h"

#include <algorithm>
#include <cstring>

#include "analysis/fact_recorder.h"
#include "compiler/compile.h"
#include "compiler/image_facts.h"
#include "compiler/internal_ops.h"
#include "runtime/attach.h"
#include "runtime/interpreter.h"
#include "simd/substitute.h"
#include "support/failure.h"
#include "support/text.h"

namespace midge::host {

PreparedModel::PreparedModel(std::string name, std::string_view file, const SetUpOptions& options)
    : name_(std::move(name)),
      options_(options),
      file_size_(file.size()),
      file_(Allocate(file.size())) {
  std::copy(file.begin(), file.end(), file_.get());

  const Model model(reinterpret_cast<const uint8_t*>(file_.get()),
                    static_cast<uint32_t>(file_size_));
  const CompilerResolver resolver(model,
                                  {false, options.compile && options.compile->accept_custom});
  const size_t arena_bytes = FindArenaSize(resolver.get());
  arena_ = Allocate(arena_bytes);
  std::memset(arena_.get(), options.arena_fill, arena_bytes);
  FactRecorder recorder;
  Require(SetUp(resolver.get(), arena_bytes, &recorder));
  facts_ = recorder.Facts(interpreter_, model);
  interpreter_.resolver_ = midge_all_ops();
  if (options.compile) Compile();
}

// The interpreter's handle stays, to describe failures in the original model's terms.
void PreparedModel::Compile() {
  try {
    image_ = std::make_shared<const Image>(
        host::Compile(file(), {options_.isa}, options_.max_loop_turns, *options_.compile));
  } catch (const Failure& failure) {
    Fail("{}: {}", name_, failure.what());
  }
  DescribeImage(*image_, facts_);
  compiled_plan_ = image_->Plan();
  arena_ = Allocate(facts_.arena_bytes);
  std::memset(arena_.get(), options_.arena_fill, facts_.arena_bytes);
  Require(Attach(compiled_, *reinterpret_cast<const PlanHeader*>(compiled_plan_.data()),
                 image_->weights.data(), {arena_.get(), facts_.arena_bytes}));
}

void PreparedModel::UseSimdKernels() {
  if (!image_) host::UseSimdKernels(interpreter_, facts_.steps);
}

size_t PreparedModel::model_bytes() const { return image_ ? image_->weights.size() : file_size_; }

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

midge_status PreparedModel::SetUp(midge_resolver resolver, size_t arena_bytes, Recorder* recorder) {
  midge_config config = {file_.get(), file_size_, resolver, arena_.get(), arena_bytes, {}};
  config.options.max_loop_turns = options_.max_loop_turns;
  Settings settings;
  settings.target.isa = options_.isa;
  settings.recorder = recorder;
  return Setup(interpreter_, config, settings);
}

// The arena grows only while set-up finds nothing else wrong, and to a size that the model
// declares only once that is known to be the exact need. Set-up refuses a need above kMaxOffset.
size_t PreparedModel::FindArenaSize(midge_resolver resolver) {
  for (size_t size = size_t{1} << 18;; size *= 4) {
    arena_.reset();
    arena_ = Allocate(size);
    const midge_status status = SetUp(resolver, size, nullptr);
    if (status.code != MIDGE_ARENA_TOO_SMALL || size > kMaxOffset) {
      Require(status);
      return midge_arena_used(&interpreter_);
    }
    if (status.detail == MIDGE_NEED_EXACT) return static_cast<size_t>(status.needed);
  }
}

}  // namespace midge::host
