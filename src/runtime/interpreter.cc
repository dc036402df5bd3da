// The public calls: set-up, invoke, and the model's inputs and outputs.
#include "runtime/interpreter.h"

#include "kernels/fixed_point.h"
#include "kernels/portable/copy.h"
#include "runtime/lowering.h"

namespace midge {
namespace {

static_assert(sizeof(midge_interpreter::spaces_) / sizeof(void*) == kSpaceCount);
static_assert(kSpaceCount - kFirstBoundSpace == MIDGE_MAX_BOUND_TENSORS);
static_assert(sizeof(void*) > 4 || sizeof(midge_interpreter) <= 128);
static_assert(offsetof(Step, next) == 0, "a step is its own link to the next");

constexpr midge_status kOk = {MIDGE_OK, 0, 0, -1, -1, -1, 0, 0};

bool IsReady(const midge_interpreter& interpreter) {
  return interpreter.spaces_[kActivationSpace] != nullptr;
}

midge_status FailureOf(const midge_interpreter& interpreter) {
  return interpreter.failure_.code != MIDGE_OK ? interpreter.failure_ : StatusOf(Reason::kNotSetUp);
}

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

MIDGE_NOINLINE midge_status FaultOf(const Step& step, Outcome fault, const Call& call) {
  midge_status status = StatusOf(ReasonOf(fault), call.needed, call.found);
  status.subgraph = step.subgraph;
  if (step.node != Step::kNoNode) status.node = step.node;
  return status;
}

// Runs a list of steps, which begins where the plan's word at `link` says.
template <bool kObserved>
MIDGE_INLINE midge_status RunSteps(midge_interpreter& interpreter, uint32_t link,
                                   const midge_observer* observer) {
  Call call;
  call.loop_turns = 0;
  call.needed = call.found = 0;
  [[maybe_unused]] int32_t index = 0;
  Outcome outcome = Outcome::kDone;
  while (outcome <= Outcome::kJump) {
    const uint32_t offset =
        *reinterpret_cast<const uint32_t*>(interpreter.spaces_[kPlanSpace] + link);
    if (offset == 0) break;
    link = offset;
    const Step& step = StepAt(interpreter, offset);
    interpreter.running_step_ = offset;
    call.begin = 0;
    call.end = step.units;
    if constexpr (kObserved) {
      const midge_step seen = {index++, step.subgraph, step.node == Step::kNoNode ? -1 : step.node};
      if (observer->before != nullptr && !observer->before(observer->context, &seen)) continue;
      outcome = RunStep(interpreter, step, call);
      if (observer->after != nullptr) observer->after(observer->context, &seen);
    } else {
      outcome = RunStep(interpreter, step, call);
    }
    if (outcome == Outcome::kJump) {
      index = call.needed;
      link = static_cast<uint32_t>(call.found);
    }
  }
  interpreter.running_step_ = 0;
  return outcome <= Outcome::kStop ? kOk : FaultOf(StepAt(interpreter, link), outcome, call);
}

MIDGE_NOINLINE midge_status RunUnobserved(midge_interpreter& interpreter, uint32_t link) {
  return RunSteps<false>(interpreter, link, nullptr);
}

int32_t CountUnbound(const midge_interpreter& interpreter) {
  int32_t count = 0;
  for (uint32_t i = 0; i < PlanOf(interpreter).bound_count; ++i) {
    count += interpreter.spaces_[kFirstBoundSpace + i] == nullptr ? 1 : 0;
  }
  return count;
}

bool CanInvoke(const midge_interpreter& interpreter) {
  return IsReady(interpreter) && CountUnbound(interpreter) == 0;
}

midge_status WhyNotInvoke(const midge_interpreter& interpreter) {
  return IsReady(interpreter) ? StatusOf(Reason::kUnbound, 0, CountUnbound(interpreter))
                              : FailureOf(interpreter);
}

const Port* FindPort(const midge_interpreter& interpreter, bool output, size_t index) {
  if (!IsReady(interpreter)) return nullptr;
  const PlanHeader& plan = PlanOf(interpreter);
  if (index >= (output ? plan.output_count : plan.input_count)) return nullptr;
  return reinterpret_cast<const Port*>(&plan + 1) + (output ? plan.input_count : 0) + index;
}

midge_tensor ViewOf(const midge_interpreter& interpreter, const Port* port) {
  if (port == nullptr) return {};
  const auto address = [&](Ref ref) { return interpreter.spaces_[SpaceOf(ref)] + OffsetOf(ref); };
  const Shape shape = port->shape == Ref::kAbsent
                          ? Shape()
                          : Shape(reinterpret_cast<const uint32_t*>(address(port->shape)));
  return {address(port->data),
          port->bytes,
          shape.begin(),
          static_cast<int32_t>(shape.size()),
          static_cast<midge_type>(port->type),
          port->scale,
          port->zero_point};
}

midge_status Bind(midge_interpreter& interpreter, bool output, size_t index, void* buffer,
                  size_t size) {
  if (!IsReady(interpreter)) return FailureOf(interpreter);
  const Port* port = FindPort(interpreter, output, index);
  if (port == nullptr || SpaceOf(port->data) < kFirstBoundSpace) {
    return StatusOf(Reason::kNotBindable, 0, static_cast<int32_t>(index));
  }
  if (buffer == nullptr || size < port->bytes) {
    return StatusOf(Reason::kBoundTooSmall, static_cast<int32_t>(port->bytes),
                    buffer != nullptr ? static_cast<int32_t>(size) : 0);
  }
  const uint32_t alignment = BitsOf(port->type) == 64 ? 8 : 4;
  const auto misalignment = static_cast<int32_t>(reinterpret_cast<uintptr_t>(buffer) % alignment);
  if (misalignment != 0) {
    return StatusOf(Reason::kBoundMisaligned, static_cast<int32_t>(alignment), misalignment);
  }
  interpreter.spaces_[SpaceOf(port->data)] = static_cast<uint8_t*>(buffer);
  return kOk;
}

}  // namespace

midge_status Setup(midge_interpreter& interpreter, const midge_config& config,
                   const Settings& settings) {
  portable::FillBytes(&interpreter, 0, sizeof interpreter);
  interpreter.resolver_ = config.resolver;
  if (OpenFile(interpreter, config)) {
    Lowering* lowering = PlaceInArena(interpreter, config, settings);
    if (lowering == nullptr || !lowering->Run()) LowerOnStack(interpreter, config, settings);
  }
  return midge_reset(&interpreter);
}

}  // namespace midge

midge_status midge_setup(midge_interpreter* interpreter, const midge_config* config) {
  static constexpr midge::Settings kDefaults;
  return midge::Setup(*interpreter, *config, kDefaults);
}

midge_status midge_reset(midge_interpreter* interpreter) {
  if (!midge::IsReady(*interpreter)) return midge::FailureOf(*interpreter);
  midge::portable::FillBytes(interpreter->spaces_[midge::kStateSpace], 0,
                             midge::PlanOf(*interpreter).state_bytes);
  return midge::RunUnobserved(*interpreter, offsetof(midge::PlanHeader, first_reset_step));
}

midge_status midge_invoke(midge_interpreter* interpreter) {
  if (!midge::CanInvoke(*interpreter)) return midge::WhyNotInvoke(*interpreter);
  return midge::RunUnobserved(*interpreter, offsetof(midge::PlanHeader, first_step));
}

midge_status midge_invoke_observed(midge_interpreter* interpreter, const midge_observer* observer) {
  if (observer == nullptr) return midge_invoke(interpreter);
  if (!midge::CanInvoke(*interpreter)) return midge::WhyNotInvoke(*interpreter);
  return midge::RunSteps<true>(*interpreter, offsetof(midge::PlanHeader, first_step), observer);
}

size_t midge_input_count(const midge_interpreter* interpreter) {
  return midge::IsReady(*interpreter) ? midge::PlanOf(*interpreter).input_count : 0;
}

size_t midge_output_count(const midge_interpreter* interpreter) {
  return midge::IsReady(*interpreter) ? midge::PlanOf(*interpreter).output_count : 0;
}

midge_tensor midge_input(const midge_interpreter* interpreter, size_t index) {
  return midge::ViewOf(*interpreter, midge::FindPort(*interpreter, false, index));
}

midge_tensor midge_output(const midge_interpreter* interpreter, size_t index) {
  return midge::ViewOf(*interpreter, midge::FindPort(*interpreter, true, index));
}

midge_status midge_bind_input(midge_interpreter* interpreter, size_t index, const void* buffer,
                              size_t size) {
  return midge::Bind(*interpreter, false, index, const_cast<void*>(buffer), size);
}

midge_status midge_bind_output(midge_interpreter* interpreter, size_t index, void* buffer,
                               size_t size) {
  return midge::Bind(*interpreter, true, index, buffer, size);
}

size_t midge_arena_used(const midge_interpreter* interpreter) {
  return midge::IsReady(*interpreter) ? midge::PlanOf(*interpreter).arena_bytes : 0;
}
