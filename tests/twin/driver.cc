// Runs every case of cases.bin in each of kRuns, and appends the outputs to outputs.bin for twin.py
// to compare. The same program runs on the host and on the boards.
//
// cases.bin is a series of a CaseHeader, a model, and each step's inputs.
#include <string.h>

#include "runtime/interpreter.h"
#include "twin/node_trials.h"

namespace twin {
namespace {

struct CaseHeader {
  uint32_t model_bytes;
  uint32_t input_bytes;
  uint32_t steps;
  midge::Isa tuned;
  uint8_t unused[3];
};

enum class Manner : uint8_t {
  kPlain,
  kTrials,
  // In slices too. The first input and output lie outside the arena, and invoke keeps the others.
  kBound,
  kAfterReset,  // And after a cancel, with a reset only if that asks for one.
  kSliced,
};

struct Run {
  const char* name;
  bool tuned;
  Manner manner;
  uint8_t arena_fill;
  bool compiled = false;  // With the kernels and tables of an ahead-of-time compilation.
  midge::Goal goal = midge::Goal::kBalanced;
};

constexpr Run kRuns[] = {
    {"portable, node by node", false, Manner::kTrials, 0x00},
    {"portable, after a reset", false, Manner::kAfterReset, 0xFF},
    {"tuned, node by node", true, Manner::kTrials, 0xFF},
    {"tuned", true, Manner::kPlain, 0x00},
    {"tuned, with bound buffers", true, Manner::kBound, 0xA5},
    {"compiled, node by node", true, Manner::kTrials, 0xFF, true},
    {"compiled, in slices", true, Manner::kSliced, 0x00, true},
    {"compiled for speed, node by node", true, Manner::kTrials, 0xFF, true, midge::Goal::kSpeed},
};

constexpr uint32_t kCapacity = 1 << 20;
alignas(16) uint8_t model[kCapacity];
uint8_t inputs[kCapacity];
alignas(16) uint8_t memory[2 * kCapacity];
Recording recording;

// One set-up of one case, in an arena of exactly the size that it asks for.
class Runner {
 public:
  Runner(const CaseHeader& header, const Run& run)
      : header_(header), run_(run), random_(header.model_bytes + header.input_bytes) {}

  void RunAndWrite(const board::File& outputs) {
    SetUp();
    if (run_.manner == Manner::kAfterReset) {
      InvokeOn(inputs);
      Require(midge_reset(&interpreter_));
      BeginAndCancel();
    }
    const uint8_t* next = inputs;
    for (uint32_t step = 0; step < header_.steps; ++step) {
      next = InvokeOn(next);
      for (size_t i = 0; i < midge_output_count(&interpreter_); ++i) {
        const midge_tensor output = midge_output(&interpreter_, i);
        if (!outputs.Write(output.data, output.bytes)) Fail("cannot write outputs.bin");
      }
    }
    for (const Guard& guard : guards_) {
      if (!guard.Release()) Fail("something wrote outside the arena or a bound buffer");
    }
  }

 private:
  void Require(const midge_status& status) const {
    if (status.code == MIDGE_OK) return;
    char text[1024];
    midge_describe(&interpreter_, &status, text, sizeof text);
    Fail(text);
  }

  uint8_t* AllocateGuarded(size_t bytes, uint32_t misalignment) {
    const uint32_t start = RoundUp(used_ + Guard::kBytes, 16) + misalignment;
    if (start + bytes + Guard::kBytes > sizeof memory) Fail("the case needs too much memory");
    guards_.Add(Guard(memory + used_, start - used_, random_.Next()));
    const uint32_t end = start + static_cast<uint32_t>(bytes);
    guards_.Add(Guard(memory + end, Guard::kBytes, random_.Next()));
    used_ = end + Guard::kBytes;
    memset(memory + start, run_.arena_fill, bytes);
    return memory + start;
  }

  uint8_t* AllocateBound(const midge_tensor& tensor) {
    const bool wide = midge::BitsOf(static_cast<midge::Type>(tensor.type)) == 64;
    return AllocateGuarded(tensor.bytes, wide ? 8 : 4);
  }

  void SetUp() {
    midge::Settings settings;
    settings.target.isa = run_.tuned ? header_.tuned : midge::Isa::kPortable;
    settings.target.compiled = run_.compiled;
    settings.target.goal = run_.goal;
    settings.no_overlap = run_.manner == Manner::kTrials;
    midge_config config{model, header_.model_bytes, midge_all_ops(), memory, sizeof memory, {}};
    if (run_.manner == Manner::kBound) {
      config.options.bound_inputs = header_.input_bytes > 0 ? 1 : 0;
      config.options.bound_outputs = 1;
      config.options.keep_inputs = true;
    }
    Require(midge::Setup(interpreter_, config, settings));

    config.arena_size = midge_arena_used(&interpreter_);
    config.arena = AllocateGuarded(config.arena_size, 0);
    recording.Start({model, header_.model_bytes});
    if (run_.manner == Manner::kTrials) settings.recorder = &recording;
    Require(midge::Setup(interpreter_, config, settings));

    if (config.options.bound_inputs != 0) {
      const midge_tensor input = midge_input(&interpreter_, 0);
      Require(midge_bind_input(&interpreter_, 0, AllocateBound(input), input.bytes));
    }
    if (config.options.bound_outputs != 0) {
      const midge_tensor output = midge_output(&interpreter_, 0);
      Require(midge_bind_output(&interpreter_, 0, AllocateBound(output), output.bytes));
    }
  }

  uint32_t RandomBudget() { return 100U << random_.Next() % 10; }

  void BeginAndCancel() {
    Feed(inputs);
    midge_run run = {};
    const bool paused = midge_invoke_for(&interpreter_, &run, RandomBudget()).code == MIDGE_PAUSED;
    if (!paused || midge_cancel(&interpreter_, &run).detail != 0)
      Require(midge_reset(&interpreter_));
  }

  midge_status Invoke() {
    if (run_.manner == Manner::kTrials) return InvokeWithTrials(interpreter_, recording, random_);
    if (run_.manner != Manner::kBound && run_.manner != Manner::kSliced)
      return midge_invoke(&interpreter_);
    for (midge_run run = {};;) {
      const midge_status status = midge_invoke_for(&interpreter_, &run, RandomBudget());
      if (status.code != MIDGE_PAUSED) return status;
    }
  }

  // Returns where the next step's inputs start.
  const uint8_t* Feed(const uint8_t* values) {
    const uint8_t* next = values;
    for (size_t i = 0; i < midge_input_count(&interpreter_); ++i) {
      const midge_tensor input = midge_input(&interpreter_, i);
      if (input.bytes > 0) memcpy(input.data, next, input.bytes);
      next += input.bytes;
    }
    return next;
  }

  const uint8_t* InvokeOn(const uint8_t* values) {
    const uint8_t* next = Feed(values);
    Require(Invoke());
    if (run_.manner == Manner::kBound) RequireInputsKept(values);
    return next;
  }

  void RequireInputsKept(const uint8_t* values) const {
    for (uint32_t i = 0; i < midge_input_count(&interpreter_); ++i) {
      const midge_tensor input = midge_input(&interpreter_, i);
      if (input.bytes > 0 && memcmp(input.data, values, input.bytes) != 0) {
        Fail("input ", i, " was not kept");
      }
      values += input.bytes;
    }
  }

  const CaseHeader& header_;
  const Run& run_;
  Random random_;
  midge_interpreter interpreter_{};
  List<Guard, 6> guards_;
  uint32_t used_ = 0;
};

void RunCases() {
  const board::File cases = board::File::ForReading("cases.bin");
  const board::File outputs = board::File::ForWriting("outputs.bin");
  CaseHeader header;
  for (uint32_t number = 0; cases.Read(&header, sizeof header); ++number) {
    PrintLine("case ", number);
    if (header.model_bytes > kCapacity - Guard::kBytes || header.input_bytes > kCapacity) {
      Fail("a case's model and inputs may each take up to ", kCapacity, " bytes");
    }
    if (!cases.Read(model, header.model_bytes) || !cases.Read(inputs, header.input_bytes)) {
      Fail("cases.bin is cut short");
    }
    const Guard after_model(model + header.model_bytes, Guard::kBytes, number);
    for (const Run& run : kRuns) {
      PrintLine("run ", run.name);
      Runner(header, run).RunAndWrite(outputs);
    }
    if (!after_model.Release()) Fail("something wrote past the model");
  }
}

}  // namespace
}  // namespace twin

int main() {
  twin::RunCases();
  return 0;
}
