#include "fuzz/exercise.h"

#include <sanitizer/asan_interface.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <random>
#include <string>

#include "midge/midge.h"
#include "ops/recorder.h"
#include "runtime/interpreter.h"

namespace fuzz {
namespace {

// Models past these limits are set up but not run, because a slow run would look like a hang.
constexpr size_t kLargestArena = 128 << 10;
constexpr uint64_t kMostMacs = 2'000'000;
constexpr uint32_t kLoopTurns = 20;

constexpr int kInvokes = 2;

// An interpreter in an arena of its own.
struct Instance {
  Instance(const Bytes& model, const midge::Settings& settings, size_t arena_size, uint8_t fill = 0)
      : arena(arena_size, fill) {
    midge_config config{model.data(), model.size(), midge_all_ops(), arena.data(), arena_size, {}};
    config.options.max_loop_turns = kLoopTurns;
    status = midge::Setup(interpreter, config, settings);
  }

  std::string Sentence(const midge_status& failure) const {
    std::vector<char> text(200);
    const size_t length = midge_describe(&interpreter, &failure, text.data(), text.size());
    Require(length > 0, "every failure has a sentence");
    Require(strlen(text.data()) == std::min(length, text.size() - 1), "it is cut only to fit");
    return text.data();
  }

  Bytes arena;
  midge_interpreter interpreter{};
  midge_status status{};
};

// Lets ASan see inside the arena: during a step, only that step's activations can be touched.
class Fence final : public midge::Recorder {
 public:
  void OnTensor(int32_t /*subgraph*/, const midge::Tensor& tensor) override {
    has_floats = has_floats || tensor.type == midge::Type::kFloat32;
  }
  void OnStep(const midge::RecordedStep& step) override {
    macs += std::min(step.macs, kMostMacs + 1);
    if (!step.runs_on_reset) steps_.emplace_back(step.operands, step.operands + step.operand_count);
  }
  void OnNewBuffer(uint32_t number, uint32_t bytes) override { buffers_[number].bytes = bytes; }
  void OnBuffer(const midge::RecordedBuffer& buffer) override {
    buffers_[buffer.number].place = buffer.place;
  }

  midge_status Invoke(midge_interpreter& interpreter) {
    activations_ = interpreter.spaces_[midge::kActivationSpace];
    activation_bytes_ = midge::PlanOf(interpreter).activation_bytes;
    const midge_observer observer{Before, nullptr, this};
    const midge_status status = midge_invoke_observed(&interpreter, &observer);
    ASAN_UNPOISON_MEMORY_REGION(activations_, activation_bytes_);
    return status;
  }

  uint64_t macs = 0;
  bool has_floats = false;

 private:
  static bool Before(void* context, const midge_step* step) {
    const auto& fence = *static_cast<const Fence*>(context);
    ASAN_POISON_MEMORY_REGION(fence.activations_, fence.activation_bytes_);
    for (const midge::Ref operand : fence.steps_.at(static_cast<size_t>(step->index))) {
      if (midge::SpaceOf(operand) < midge::kVaryingSpace) continue;
      const midge::RecordedBuffer& buffer = fence.buffers_.at(midge::OffsetOf(operand));
      ASAN_UNPOISON_MEMORY_REGION(fence.activations_ + midge::OffsetOf(buffer.place), buffer.bytes);
    }
    return true;
  }

  std::vector<std::vector<midge::Ref>> steps_;
  std::map<uint32_t, midge::RecordedBuffer> buffers_;
  uint8_t* activations_ = nullptr;
  uint32_t activation_bytes_ = 0;
};

// Half of the inputs are any bits at all; the rest are small, so that indices are often valid.
void FillInput(const midge_tensor& input, std::minstd_rand& random) {
  auto* bytes = static_cast<uint8_t*>(input.data);
  const size_t element_bytes = midge::BitsOf(static_cast<midge::Type>(input.type)) / 8;
  const bool small = random() % 2 == 0 && element_bytes >= 4;
  for (size_t i = 0; i < input.bytes; ++i) bytes[i] = static_cast<uint8_t>(random() >> 8);
  for (size_t i = 0; small && i < input.bytes; i += element_bytes) {
    const int64_t integer = bytes[i] % 3;
    const float real = static_cast<float>(bytes[i] - 128) / 32;
    if (input.type == MIDGE_FLOAT32) {
      memcpy(bytes + i, &real, sizeof real);
    } else {
      memcpy(bytes + i, &integer, element_bytes);
    }
  }
}

struct Result {
  Bytes outputs;  // Of each invoke, or the code of its failure.
  bool has_floats;
};

std::optional<Result> Run(const Bytes& model, midge::Settings settings, uint8_t fill,
                          uint32_t seed) {
  const std::optional<size_t> smallest = SmallestArena(model, settings);
  if (!smallest) return std::nullopt;
  if (!settings.no_overlap) {
    CheckArenaSize(model, settings, *smallest - 1, *smallest);
    CheckArenaSize(model, settings, seed % *smallest, *smallest);
  }
  Fence fence;
  settings.recorder = &fence;
  Instance instance(model, settings, *smallest, fill);
  Require(instance.status.code == MIDGE_OK, "the arena that was used is enough");
  if (fence.macs > kMostMacs) return std::nullopt;

  midge_interpreter& interpreter = instance.interpreter;
  std::minstd_rand random(seed);
  Result result{{}, fence.has_floats};
  for (int invoke = 0; invoke < kInvokes; ++invoke) {
    for (size_t i = 0; i < midge_input_count(&interpreter); ++i) {
      FillInput(midge_input(&interpreter, i), random);
    }
    const midge_status status = fence.Invoke(interpreter);
    if (status.code != MIDGE_OK) {
      Require(status.code == MIDGE_BAD_DATA, "after set-up only the data can be wrong");
      instance.Sentence(status);
      result.outputs.push_back(status.code);
      continue;
    }
    for (size_t i = 0; i < midge_output_count(&interpreter); ++i) {
      const midge_tensor output = midge_output(&interpreter, i);
      const auto* bytes = static_cast<const uint8_t*>(output.data);
      result.outputs.insert(result.outputs.end(), bytes, bytes + output.bytes);
    }
  }
  (void)midge_reset(&interpreter);
  return result;
}

midge::Target TunedTarget(uint32_t seed) {
  constexpr uint32_t kGoals = static_cast<uint32_t>(midge::Goal::kFlash) + 1;
  return {midge::Isa::kDsp, seed / kGoals % 2 == 1, static_cast<midge::Goal>(seed % kGoals)};
}

midge::Settings SettingsFor(midge::Target target, bool apart) {
  midge::Settings settings;
  settings.target = target;
  settings.no_overlap = apart;
  settings.guard_bytes = apart ? 32 : 0;
  return settings;
}

}  // namespace

void Require(bool holds, const char* rule) {
  if (holds) return;
  fprintf(stderr, "broken rule: %s\n", rule);
  abort();
}

std::optional<size_t> SmallestArena(const Bytes& model, const midge::Settings& settings) {
  Instance instance(model, settings, kLargestArena);
  if (instance.status.code == MIDGE_OK) return midge_arena_used(&instance.interpreter);
  instance.Sentence(instance.status);
  Require(midge_invoke(&instance.interpreter).code == instance.status.code,
          "after a failed set-up, invoke returns that failure");
  return std::nullopt;
}

void CheckArenaSize(const Bytes& model, const midge::Settings& settings, size_t size,
                    size_t smallest) {
  const Instance instance(model, settings, size);
  const midge_status& status = instance.status;
  if (size >= smallest) {
    Require(status.code == MIDGE_OK, "every arena from the smallest up works");
    return;
  }
  Require(status.code != MIDGE_OK, "no arena below the smallest works");
  const std::string sentence = instance.Sentence(status);
  if (status.code != MIDGE_ARENA_TOO_SMALL) {
    fprintf(stderr, "in %zu bytes of %zu: %s\n", size, smallest, sentence.c_str());
    Require(false, "a small arena is reported as such");
  }
  const auto needed = static_cast<size_t>(status.needed);
  Require(needed > size, "the size asked for is more than was given");
  Require(status.detail != MIDGE_NEED_EXACT || needed == smallest, "an exact need is exact");
  Require(status.detail != MIDGE_NEED_BOUND || needed >= smallest, "a bound is enough");
}

std::optional<Bytes> Exercise(const Bytes& model, uint32_t seed) {
  const auto portable = Run(model, SettingsFor({midge::Isa::kPortable}, true), 0x00, seed);
  if (!portable) return std::nullopt;
  const auto apart = Run(model, SettingsFor(TunedTarget(seed), true), 0x00, seed);
  const auto overlapped = Run(model, SettingsFor(TunedTarget(seed), false), 0xFF, seed);
  if (apart && overlapped) {
    Require(apart->outputs == overlapped->outputs,
            "neither overlap nor the arena's old content changes a result");
  }
  // Tuned kernels may add floats in another order.
  if (apart && !portable->has_floats) {
    Require(apart->outputs == portable->outputs, "tuned kernels give the portable ones' integers");
  }
  return portable->outputs;
}

}  // namespace fuzz
