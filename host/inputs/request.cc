#include "inputs/request.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.h"

namespace midge::host {

std::string Request::Label() const {
  const char* owner = frames_per_invoke != 0 ? "the front end's " : "";
  if (input.name.empty()) return fmt::format("{}input {}", owner, index);
  return fmt::format("{}input {} (\"{}\")", owner, index, Printable(input.name));
}

void Request::Note(std::string_view what) const {
  notes.Add(fmt::format("input {}: {}", index, what));
}

Extents Squeezed(Extents shape) {
  shape.erase(std::remove(shape.begin(), shape.end(), 1), shape.end());
  return shape;
}

}  // namespace midge::host
