// Traces the model in the file "model", once for each step in the file "inputs".
#include "board.h"
#include "midge/checked.h"
#include "midge/ops.h"

namespace {

constexpr size_t kRoom = 65536;
constexpr const midge_op* kOperators[] = {midge::op::FullyConnectedInt8, midge::op::SubInt8};

midge_interpreter interpreter;

void PrintLine(void* /*context*/, const char* line) {
  board::Print(line);
  board::Print("\n");
}

}  // namespace

int main() {
  const board::File model = board::File::ForReading("model");
  size_t size = 0;
  while (size < kRoom && model.Read(board_free_start + size, 1)) ++size;
  const midge_config config = {board_free_start,         size,  {kOperators, 2},
                               board_free_start + kRoom, kRoom, {}};
  if (midge_setup_checked(&interpreter, &config).code != MIDGE_OK) return 1;
  if (midge_trace(&interpreter, PrintLine, nullptr).code != MIDGE_OK) return 2;

  const board::File inputs = board::File::ForReading("inputs");
  const midge_tensor input = midge_input(&interpreter, 0);
  while (inputs.Read(input.data, input.bytes)) {
    if (midge_invoke(&interpreter).code != MIDGE_OK) return 3;
  }
  return 0;
}
