// What must hold for any bytes given as a model. A broken rule aborts, as a sanitizer does.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ops/settings.h"

namespace fuzz {

// Exactly as long as its content, so that ASan sees any access outside it.
using Bytes = std::vector<uint8_t>;

void Require(bool holds, const char* rule);

// The smallest arena for the model, or nothing if it is refused or needs too much to try.
std::optional<size_t> SmallestArena(const Bytes& model, const midge::Settings& settings);

// Set-up in `size` bytes succeeds only from `smallest` up, and below it asks for a size that works.
void CheckArenaSize(const Bytes& model, const midge::Settings& settings, size_t size,
                    size_t smallest);

// Sets the model up and runs it on inputs made from `seed`, with the portable and the tuned
// kernels, which must agree. Returns its outputs, or nothing if it was refused or is too large to
// run.
std::optional<Bytes> Exercise(const Bytes& model, uint32_t seed);

}  // namespace fuzz
