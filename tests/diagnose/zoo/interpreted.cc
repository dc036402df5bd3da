#include "diagnose/zoo/zoo.h"
#include "midge/checked.h"
#include "midge/custom.hpp"

extern const uint8_t model_file[];
extern const size_t model_file_size;

namespace zoo::model {
namespace {

struct Culprit {
  static constexpr midge::OperatorId kId = midge::Named("Culprit");

  bool Prepare(midge::Preparation& node) const {
    node.ReserveScratch(80);
    return true;
  }

  void Invoke(midge::Input<float> x, midge::Output<float> y,
              midge::Scratch<uint8_t> scratch) const {
    for (size_t i = 0; i < y.size(); ++i) y[i] = x[i];
    RunCulprit({{y.begin(), y.tensor.bytes}, {scratch.begin(), scratch.size()}});
  }
};

struct Keeper {
  static constexpr midge::OperatorId kId = midge::Named("Keeper");

  bool Prepare(midge::Preparation& node) const {
    node.ReserveState(16);
    return true;
  }

  void Invoke(midge::Input<float> x, midge::Input<int32_t> /*variable*/, midge::Output<float> y,
              midge::State<uint32_t> state) const {
    for (size_t i = 0; i < y.size(); ++i) y[i] = x[i];
    RunKeeper(state.begin(), y.begin());
  }
};

midge_interpreter interpreter;
const midge_op* operators[3];

}  // namespace

size_t ArenaBytes() {
  alignas(16) static uint8_t trial_arena[4096];
  SetUp({trial_arena, sizeof trial_arena}, false);
  return midge_arena_used(&interpreter);
}

midge_status SetUp(midge_span arena, bool checked) {
  operators[0] = midge::OperatorOf<Culprit>();
  operators[1] = midge::OperatorOf<Keeper>();
  operators[2] = midge::op::NegFloat32;
  const midge_config config = {model_file,  model_file_size, {operators, 3},
                               arena.start, arena.bytes,     {}};
  return checked ? midge_setup_checked(&interpreter, &config) : midge_setup(&interpreter, &config);
}

midge_status Attach(midge_monitor* monitor) { return midge_attach(&interpreter, monitor); }
midge_model Get() { return midge_model_of(&interpreter); }
midge_status Invoke() { return midge_invoke(&interpreter); }
void DescribeDamage(char* text, size_t size) { midge_describe_damage(&interpreter, text, size); }

}  // namespace zoo::model
