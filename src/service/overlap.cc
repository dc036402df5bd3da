#include "service/overlap.h"

#include "runtime/spans.h"
#include "service/problem.h"

namespace midge::service {
namespace {

midge_layout LayoutOf(const midge_model& model) {
  // TFLM's API gives no length for a file, so the layout has the longest that there can be.
  constexpr size_t kUnknownBytes = (size_t{1} << 28) - 1;
  midge_layout layout = model.calls->layout(model.instance);
  if (layout.model.bytes >= kUnknownBytes) layout.model.bytes = 1;
  return layout;
}

bool MeetsActivations(const midge_span& span, const midge_layout& layout) {
  for (const midge_span& region : layout.regions) {
    if (SpansMeet(span, region)) return true;
  }
  return SpansMeet(span, layout.activations);
}

bool Overwrites(const midge_layout& writer, const midge_layout& other) {
  // A compiled model's plan is constant, and all of its instances share it.
  const bool writes_plan = writer.source_crc == 0;
  const midge_span* const lasting[] = {&other.model, &other.plan, &other.state};
  for (const midge_span* span : lasting) {
    if (MeetsActivations(*span, writer) || SpansMeet(*span, writer.state) ||
        (writes_plan && SpansMeet(*span, writer.plan))) {
      return true;
    }
  }
  return false;
}

}  // namespace

Overlap OverlapOf(const midge_model& a, const midge_model& b) {
  const midge_layout first = LayoutOf(a), second = LayoutOf(b);
  if (a.instance == b.instance || Overwrites(first, second) || Overwrites(second, first)) {
    return Overlap::kLasting;
  }
  for (const midge_span& region : first.regions) {
    if (MeetsActivations(region, second)) return Overlap::kActivations;
  }
  return MeetsActivations(first.activations, second) ? Overlap::kActivations : Overlap::kNone;
}

midge_status CheckSetUp(const midge_model& model) {
  if (model.calls == nullptr) return StatusOf(Problem::kNoModel);
  if (LayoutOf(model).plan.bytes != 0) return Success();
  const midge_status failure = model.calls->reset(model.instance);
  return Failed(failure) ? failure : StatusOf(Problem::kNoModel);
}

}  // namespace midge::service
