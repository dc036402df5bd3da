// Sets up each model of models.bin, and prints its arena's size and a digest of its plan. The host
// prepares for the instruction set that the file names first, and a board for its own.
#include "runtime/interpreter.h"
#include "twin/harness.h"

namespace {

constexpr uint32_t kRoom = 1 << 20;
alignas(16) uint8_t model[kRoom];
alignas(16) uint8_t arena[kRoom];

// All of the plan but the kernels' addresses.
uint32_t Digest(const midge_interpreter& interpreter) {
  uint32_t digest = 2166136261U;
  for (uint32_t i = 0; i < midge::PlanOf(interpreter).kernels; ++i) {
    digest = (digest ^ arena[i]) * 16777619U;
  }
  return digest;
}

}  // namespace

int main() {
  const board::File file = board::File::ForReading("models.bin");
  midge::Settings settings;
  if (!file.Read(&settings.target.isa, 1)) twin::Fail("the file is empty");
  uint32_t used = 0;
  for (uint32_t size = 0; file.Read(&size, sizeof size);) {
    if (size > kRoom || !file.Read(model, size)) twin::Fail("cannot read a model");
    for (uint32_t i = 0; i < used; ++i) arena[i] = 0;
    midge_interpreter interpreter;
    const midge_config config = {model, size, midge_all_ops(), arena, kRoom, {}};
    if (midge::Setup(interpreter, config, settings).code != MIDGE_OK) twin::Fail("set-up failed");
    used = static_cast<uint32_t>(midge_arena_used(&interpreter));
    twin::PrintLine("plan ", used, " ", Digest(interpreter));
  }
  return 0;
}
