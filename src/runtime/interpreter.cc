#include "runtime/interpreter.h"

#include "kernels/fixed_point.h"
#include "runtime/lowering.h"

namespace midge {
namespace {

constexpr Settings kDefaults;

// What can be checked before any offset is followed. Leaves the model in the interpreter if sound.
MIDGE_NOINLINE bool OpenFile(midge_interpreter& interpreter, const midge_config& config) {
  constexpr uint32_t kIdentifier = 'T' | 'F' << 8 | 'L' << 16 | '3' << 24;
  const auto size = static_cast<int32_t>(Min<size_t>(config.model_size, INT32_MAX));
  const auto misalignment = static_cast<int32_t>(reinterpret_cast<uintptr_t>(config.model) % 4);
  const auto* words = static_cast<const uint32_t*>(config.model);
  midge_status& failure = interpreter.failure_;
  if (words == nullptr || config.model_size < kHeaderBytes) {
    failure = StatusOf(Reason::kFileTooShort, kHeaderBytes, words != nullptr ? size : 0);
  } else if (config.model_size > kMaxOffset) {
    failure = StatusOf(Reason::kFileTooLong, kMaxOffset, size);
  } else if (misalignment != 0) {
    failure = StatusOf(Reason::kModelMisaligned, 4, misalignment);
  } else if (words[1] != kIdentifier) {
    failure = StatusOf(Reason::kWrongIdentifier, 0, static_cast<int32_t>(words[1]));
  } else {
    interpreter.spaces_[kModelSpace] = static_cast<uint8_t*>(const_cast<void*>(config.model));
    interpreter.model_size_ = static_cast<uint32_t>(size);
  }
  return failure.code == MIDGE_OK;
}

// The bytes from the arena's first aligned address on, which becomes the plan's.
uint32_t AlignArena(midge_interpreter& interpreter, const midge_config& config) {
  const size_t slack = -reinterpret_cast<uintptr_t>(config.arena) % kArenaAlignment;
  if (config.arena == nullptr || config.arena_size <= slack) return 0;
  interpreter.spaces_[kPlanSpace] = static_cast<uint8_t*>(config.arena) + slack;
  return static_cast<uint32_t>(Min<size_t>(config.arena_size - slack, kMaxOffset)) & ~7U;
}

// The activations of any real network cover far more than the workspace. So the lowering first
// tries to live there too, which spares the stack. That room is not part of the arena's need.
struct RoomyLowering {
  static void* operator new(size_t /*bytes*/, uint8_t* place) { return place; }
  static void operator delete(void* /*object*/, uint8_t* /*place*/) {}

  RoomyLowering(midge_interpreter& interpreter, const midge_config& config,
                const Settings& settings, uint32_t arena_bytes)
      : lowering(interpreter, config, settings, arena_bytes, Arena::Mode::kBuild) {
    lowering.kept = &kept;
    lowering.ForgetKept();
  }

  Lowering lowering;
  KeptTensors kept;
};

MIDGE_NOINLINE Lowering* PlaceInArena(midge_interpreter& interpreter, const midge_config& config,
                                      const Settings& settings) {
  constexpr uint32_t kRoom = RoundUp(sizeof(RoomyLowering), 8);
  const uint32_t bytes = AlignArena(interpreter, config);
  if (bytes < kRoom || settings.single_attempt || settings.recorder != nullptr) return nullptr;
  uint8_t* place = interpreter.spaces_[kPlanSpace] + (bytes - kRoom);
  return &(new (place) RoomyLowering(interpreter, config, settings, bytes - kRoom))->lowering;
}

MIDGE_NOINLINE void LowerOnStack(midge_interpreter& interpreter, const midge_config& config,
                                 const Settings& settings) {
  const uint32_t bytes = AlignArena(interpreter, config);
  auto mode = Arena::Mode::kBuild;
  while (!Lowering(interpreter, config, settings, bytes, mode).Run()) {
    mode = mode == Arena::Mode::kBuild ? Arena::Mode::kMeasure : Arena::Mode::kBound;
  }
}

MIDGE_INLINE midge_status InlineSetup(midge_interpreter& interpreter, const midge_config& config,
                                      const Settings& settings) {
  Clear(interpreter);
  interpreter.resolver_ = config.resolver;
  if (OpenFile(interpreter, config)) {
    Lowering* lowering = PlaceInArena(interpreter, config, settings);
    if (lowering == nullptr || !lowering->Run()) LowerOnStack(interpreter, config, settings);
  }
  return ResetAndLeave(interpreter);
}

}  // namespace

midge_status SetupAndLeave(midge_interpreter& interpreter, const midge_config& config,
                           const Settings& settings) {
  return InlineSetup(interpreter, config, settings);
}

midge_status Setup(midge_interpreter& interpreter, const midge_config& config,
                   const Settings& settings) {
  if (!TryEnter(interpreter.entry_)) return StatusOf(InvokeReason::kBusy);
  return InlineSetup(interpreter, config, settings);
}

}  // namespace midge

// Here, and not with the rest of the C API, to spare the stack a frame.
midge_status midge_setup(midge_interpreter* interpreter, const midge_config* config) {
  using namespace midge;
  if (!TryEnter(interpreter->entry_)) return StatusOf(InvokeReason::kBusy);
  return InlineSetup(*interpreter, *config, kDefaults);
}

midge_status midge_setup_once(midge_interpreter* interpreter, const midge_config* config) {
  using namespace midge;
  return SetUpOnce(*interpreter, [=] { return SetupAndLeave(*interpreter, *config, kDefaults); });
}
