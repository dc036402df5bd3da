// Usage: sweep cuts|arenas MODEL...
// Tries each valid model cut at every length, or in every arena size from 0 up.
#include <cstdio>
#include <fstream>
#include <iterator>
#include <string_view>

#include "fuzz/exercise.h"

namespace fuzz {
namespace {

size_t SweepCuts(const Bytes& model) {
  const std::optional<Bytes> whole = Exercise(model, 1);
  Require(whole.has_value(), "the whole model runs");
  for (auto end = model.begin(); end != model.end(); ++end) {
    // A cut that takes only bytes which nothing reads goes unnoticed, and does no harm.
    const std::optional<Bytes> cut = Exercise({model.begin(), end}, 1);
    Require(!cut || cut == whole, "a cut model is refused, or gives the same results");
  }
  return model.size();
}

size_t SweepArenas(const Bytes& model) {
  constexpr size_t kSizesPastSmallest = 32;
  size_t tries = 0;
  for (const midge::Isa isa : {midge::Isa::kPortable, midge::Isa::kDsp}) {
    midge::Settings settings;
    settings.target.isa = isa;
    const std::optional<size_t> smallest = SmallestArena(model, settings);
    Require(smallest.has_value(), "the model is accepted");
    for (size_t size = 0; size < smallest.value_or(0) + kSizesPastSmallest; ++size, ++tries) {
      CheckArenaSize(model, settings, size, smallest.value_or(0));
    }
  }
  return tries;
}

}  // namespace
}  // namespace fuzz

int main(int argc, char** argv) {
  const std::string_view kind = argc > 2 ? argv[1] : "";
  if (kind != "cuts" && kind != "arenas") {
    fputs("usage: sweep cuts|arenas MODEL...\n", stderr);
    return 2;
  }
  size_t tries = 0;
  for (int i = 2; i < argc; ++i) {
    fprintf(stderr, "%s\n", argv[i]);
    std::ifstream file(argv[i], std::ios::binary);
    const fuzz::Bytes read(std::istreambuf_iterator<char>(file), {});
    const fuzz::Bytes model(read.begin(), read.end());  // Without spare capacity.
    tries += kind == "cuts" ? fuzz::SweepCuts(model) : fuzz::SweepArenas(model);
  }
  printf("%zu\n", tries);
  return 0;
}
