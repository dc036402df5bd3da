// src/diagnose/stack_print.cc describes the format.
#include "stack/measured.h"

#include <optional>
#include <string>

#include "formats/serial_log.h"
#include "stack/scan.h"
#include "support/failure.h"

namespace midge::host {
namespace {

using namespace stack;

StackDepth DepthOf(uint32_t index, uint32_t bytes, uint32_t place) {
  const auto node = static_cast<uint16_t>(place);
  if (node == UINT16_MAX) return {index, bytes, -1, -1};
  return {index, bytes, static_cast<int32_t>(place >> 16), node};
}

}  // namespace

MeasuredStack ReadMeasuredStack(std::string_view serial_log) {
  constexpr std::string_view kTag = "midge-stack-";
  constexpr size_t kLongestLine = 64;
  const std::string log = PlainLog(serial_log);

  std::optional<MeasuredStack> open, whole;
  uint32_t sum = 0;
  bool seen = false;
  for (size_t at = 0; (at = log.find(kTag, at)) != std::string::npos;) {
    at += kTag.size();
    std::string_view rest = std::string_view(log).substr(at, kLongestLine);
    std::string_view line = TakeUntil(rest, ';');
    const auto version = NumberIn(TakeWord(line));
    const std::string_view kind = TakeWord(line);
    const auto a = NumberIn(TakeWord(line), 16), b = NumberIn(TakeWord(line), 16),
               c = NumberIn(line, 16);
    if (!version || !a || !b || !c) continue;
    if (*version != 1)
      Fail("the log's stack records are of format {}, which needs a newer midge.", *version);
    seen = true;
    if (kind == "B") {
      open = MeasuredStack{*a, *b, {}, {}};
      sum = 0;
    } else if (open && kind == "E") {
      if (*a == sum && open->size != 0) whole = open;
      open.reset();
    } else if (open) {
      (kind == "N" ? open->steps : open->samples).push_back(DepthOf(*a, *b, *c));
    }
    sum += *a + *b + *c;
  }
  if (whole) return *whole;
  if (seen)
    Fail(
        "the log's stack records are damaged or cut short. Capture midge_stack_print's output "
        "again.");
  Fail("the log has no stack records. Call midge_stack_print on the device, and save its output.");
}

}  // namespace midge::host
