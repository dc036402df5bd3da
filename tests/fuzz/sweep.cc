// Usage: sweep cuts|arenas MODEL...
// Tries each valid model cut at every length, or in every arena size from 0 up. Prints how many
// models it swept, which leaves out those too large for exercise.h.
#include <cstdio>
#include <fstream>
#include <iterator>
#include <string_view>

#include "fuzz/exercise.h"

namespace fuzz {
namespace {

bool SweepCuts(const Bytes& model) {
  const std::optional<Bytes> whole = Exercise(model, 1);
  if (!whole) return false;
  for (auto end = model.begin(); end != model.end(); ++end) {
    // A cut that takes only bytes which nothing reads goes unnoticed, and does no harm.
    const std::optional<Bytes> cut = Exercise({model.begin(), end}, 1);
    Require(!cut || cut == whole, "a cut model is refused, or gives the same results");
  }
  return true;
}

bool SweepArenas(const Bytes& model) {
  constexpr size_t kSizesPastSmallest = 32;
  for (const midge::Isa isa : {midge::Isa::kPortable, midge::Isa::kDsp}) {
    midge::Settings settings;
    settings.target.isa = isa;
    const std::optional<size_t> smallest = SmallestArena(model, settings);
    if (!smallest) return false;
    for (size_t size = 0; size < *smallest + kSizesPastSmallest; ++size) {
      CheckArenaSize(model, settings, size, *smallest);
    }
  }
  return true;
}

}  // namespace
}  // namespace fuzz

int main(int argc, char** argv) {
  const std::string_view kind = argc > 2 ? argv[1] : "";
  if (kind != "cuts" && kind != "arenas") {
    fputs("usage: sweep cuts|arenas MODEL...\n", stderr);
    return 2;
  }
  size_t swept = 0;
  for (int i = 2; i < argc; ++i) {
    fprintf(stderr, "%s\n", argv[i]);
    std::ifstream file(argv[i], std::ios::binary);
    const fuzz::Bytes read(std::istreambuf_iterator<char>(file), {});
    const fuzz::Bytes model(read.begin(), read.end());  // Without spare capacity.
    if (kind == "cuts" ? fuzz::SweepCuts(model) : fuzz::SweepArenas(model)) ++swept;
  }
  printf("%zu\n", swept);
  return 0;
}
