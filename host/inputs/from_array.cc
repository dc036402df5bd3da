#include <algorithm>

#include "inputs/request.h"
#include "inputs/scaling.h"
#include "run/convert.h"
#include "support/failure.h"
#include "support/text.h"

namespace midge::host {
namespace {

// Bounds the time that a sequence of empty arrays can take.
constexpr size_t kMaxSteps = size_t{1} << 24;

// Reshaping an array whose channels come first would scramble it, and nothing would say so.
const char* RemedyForShape(const Extents& whole, const Extents& step, const Extents& wanted) {
  const Extents axes = Squeezed(wanted);
  for (const Extents& found : {Squeezed(whole), Squeezed(step)}) {
    if (found != axes &&
        std::is_permutation(found.begin(), found.end(), axes.begin(), axes.end())) {
      return "Its axes are in another order: transpose it, and do not reshape it.";
    }
  }
  const size_t count = ElementCount(wanted);
  return count != 0 && ElementCount(whole) % count == 0
             ? "Reshape it if its elements are in that order, and else resize it."
             : "Resize it, or check that it is meant for this input.";
}

bool IsSequence(const Extents& shape, const Request& request) {
  const Extents& wanted = request.input.shape;
  if (shape == wanted) return false;
  const Extents step(shape.begin() + !shape.empty(), shape.end());
  if (step == wanted) return true;

  // Data sets have no batch axis within a sample, and often no axis for a single channel.
  const bool whole = Squeezed(shape) == Squeezed(wanted);
  if (shape.size() > wanted.size() || !(whole || Squeezed(step) == Squeezed(wanted))) {
    Fail("{} takes shape {}, or that with a leading axis of steps, but {} has shape {}. {}",
         request.Label(), TupleText(wanted), request.file, TupleText(shape),
         RemedyForShape(shape, step, wanted));
  }
  request.Note(fmt::format("took shape {} as {}{}", TupleText(shape),
                           whole ? "" : Counted(shape[0], "step") + " of ", TupleText(wanted)));
  return !whole;
}

std::string BytesOf(Array array, const Request& request) {
  const InputOptions& options = request.options;
  const bool quantises = array.dtype.kind == Dtype::kFloat && IsQuantized(request.input);
  const bool scales = !options.scale.empty() || !options.mean.empty() || !options.deviation.empty();
  if (!(quantises || scales) || array.dtype.kind == Dtype::kComplex) {
    return ConvertElements(std::move(array), request.input, request.file, request.Label());
  }

  std::vector<double> values = RealValues(array.data, array.dtype);
  Unit unit = Unit::kReal;
  if (!options.scale.empty() && array.dtype == Dtype{Dtype::kUint, 1}) unit = Unit::kPixel;
  if (!options.scale.empty() && array.dtype == Dtype{Dtype::kInt, 2}) {
    unit = Unit::kSample;
    for (double& value : values) value /= 32768;
  }
  return ScaledBytes(std::move(values), unit, request);
}

}  // namespace

Feed FeedFromArray(Array array, const Request& request) {
  Feed feed;
  feed.is_sequence = IsSequence(array.shape, request);
  if (feed.is_sequence) feed.steps = array.shape[0];
  if (feed.steps == 0 || feed.steps > kMaxSteps) {
    Fail("{} takes from 1 to {} steps, but {} has {}.", request.Label(), kMaxSteps, request.file,
         feed.steps);
  }
  feed.bytes = BytesOf(std::move(array), request);
  return feed;
}

}  // namespace midge::host
