// Usage: faulty_kernel MODEL FAULT
// Puts a kernel with a planted fault through the node trials, to show that they find it.
#include <fstream>
#include <iterator>
#include <string_view>
#include <vector>

#include "ops/node.h"
#include "twin/node_trials.h"

namespace {

std::string_view fault;

struct Params {
  uint32_t count;
};

// Copies each byte with the one four before it added, so it needs a lead of four.
midge::Outcome Echo(midge::Call& call) {
  auto* input = call.operand<uint8_t>(0);
  auto* output = call.operand<uint8_t>(1);
  const uint32_t count = call.params<Params>().count;
  const uint32_t begin = fault == "ignores-range" ? 0 : call.begin;
  for (uint32_t i = begin; i < call.end; ++i) {
    if (fault == "skips-output" && i == 3) continue;
    output[i] = static_cast<uint8_t>(input[i] + (i < 4 ? 0 : input[i - 4]));
  }
  if (fault == "writes-past") output[count] = 0;
  if (fault == "reads-past") output[0] = input[count];
  if (fault == "writes-input") input[0] = static_cast<uint8_t>(~input[0]);
  if (fault == "reads-scratch") output[0] = *call.operand<uint8_t>(2);
  if (fault == "assumes-alignment" && reinterpret_cast<uintptr_t>(input) % 16 != 0) ++output[0];
  return midge::Outcome::kDone;
}

bool Prepare(midge::Node& node) {
  const midge::Tensor input = node.input(0);
  midge::Tensor output = node.output(0);
  MIDGE_TRY(node.Produce(output, input.shape));
  node.AllowOverlap(output, input, fault == "short-lead" ? 0 : 4);
  node.SetRange(input.count);
  return node.Emit(MIDGE_KERNEL(Echo), Params{input.count}, input, output, node.Scratch(1));
}

constexpr midge::Signature kSignature = midge::Custom("Echo");
constexpr midge::Form kForm = {Prepare, {midge::kU8, midge::kU8}};
constexpr midge_op kEcho = {&kSignature, &kForm, 1};
constexpr const midge_op* kOps[] = {&kEcho};

alignas(16) uint8_t arena[4096];
twin::Recording recording;

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  fault = argv[2];
  std::ifstream file(argv[1], std::ios::binary);
  const std::vector<uint8_t> model(std::istreambuf_iterator<char>(file), {});

  midge::Settings settings;
  settings.no_overlap = true;
  settings.recorder = &recording;
  recording.Start({model.data(), static_cast<uint32_t>(model.size())});
  const midge_config config{model.data(), model.size(), {kOps, 1}, arena, sizeof arena, {}};
  midge_interpreter interpreter{};
  if (midge::Setup(interpreter, config, settings).code != MIDGE_OK) return 2;

  twin::Random random(1);
  const midge_tensor input = midge_input(&interpreter, 0);
  random.Fill(static_cast<uint8_t*>(input.data), static_cast<uint32_t>(input.bytes));
  return twin::InvokeWithTrials(interpreter, recording, random).code == MIDGE_OK ? 0 : 2;
}
