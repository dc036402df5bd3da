#include "analysis/checked_need.h"

#include "support/failure.h"
#include "support/text.h"

namespace midge::host {

std::optional<size_t> CheckedArenaBytes(const PreparedModel& model) {
  SetUpOptions options = model.options();
  if (options.checked) return model.facts().arena_bytes;
  options.checked = true;
  if (options.compile) options.compile->ram_limit.reset();
  try {
    return PreparedModel(model.name(), model.file(), options).facts().arena_bytes;
  } catch (const Failure&) {
    return std::nullopt;
  }
}

std::string CheckedNeedText(const PreparedModel& model, std::optional<size_t> checked_bytes) {
  if (!checked_bytes) return "It is too large for checked mode; --checked says why.\n";
  const size_t own = model.facts().arena_bytes;
  return fmt::format("Checked mode needs {} bytes more, {} in all.\n",
                     Grouped(*checked_bytes > own ? *checked_bytes - own : 0),
                     Grouped(*checked_bytes));
}

}  // namespace midge::host
