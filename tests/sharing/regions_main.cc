// Interprets a model in two regions and in slices. Prints what it took of each memory, and how
// many steps had scratch in the fast one and in the slow one.
#include "board.h"
#include "midge/midge.hpp"
#include "runtime/invoke.h"

extern "C" bool Load(midge_tensor input);
extern "C" bool Save(midge_tensor output);

namespace {

alignas(16) uint8_t model[400000], arena[40000], fast[16 * 1024], slow[37 * 1024];
midge::Interpreter interpreter;

// The tuned convolutions name their scratch sixth.
uint32_t StepsWithScratchIn(uint32_t space) {
  const midge_interpreter& state = *interpreter.handle();
  uint32_t count = 0;
  for (uint32_t at = midge::PlanOf(state).first_step; at != 0; at = midge::StepAt(state, at).next) {
    const midge::Step& step = midge::StepAt(state, at);
    if (step.operand_count == 6 && midge::SpaceOf(step.operands()[5]) == space) ++count;
  }
  return count;
}

}  // namespace

int main() {
  const board::File file = board::File::ForReading("model.bin");
  uint32_t size = 0;
  if (!file.Read(&size, sizeof size) || size > sizeof model || !file.Read(model, size)) return 1;
  const midge_span regions[] = {{fast, sizeof fast}, {slow, sizeof slow}};
  if (!interpreter.Setup(model, size, midge::AllOps(), arena, sizeof arena, regions).ok()) return 2;
  if (!Load(interpreter.input(0))) return 3;
  midge_run run = {};
  midge::Status status;
  do {
    status = interpreter.InvokeFor(run, 50000);
  } while (status.code == MIDGE_PAUSED);

  const midge_layout layout = interpreter.layout();
  const size_t figures[] = {layout.regions[0].bytes, layout.regions[1].bytes,
                            interpreter.arena_used(), StepsWithScratchIn(midge::RegionSpace(0)),
                            StepsWithScratchIn(midge::RegionSpace(1))};
  for (const size_t figure : figures) {
    board::PrintNumber(figure);
    board::Print(" ");
  }
  return status.ok() && Save(interpreter.output(0)) ? 0 : 4;
}
