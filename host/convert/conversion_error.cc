#include "convert/conversion_error.h"

#include <algorithm>
#include <cmath>

#include "inputs/request.h"
#include "run/convert.h"
#include "run/on_host.h"
#include "support/failure.h"

namespace midge::host {
namespace {

std::string RunEachAlone(PreparedModel& converted, const ModelFacts& original,
                         const Feed& samples) {
  std::string_view unread = samples.bytes;
  std::string outputs;
  for (size_t step = 0; step < samples.steps; ++step) {
    Feed feed;
    for (size_t k = 0; k < original.inputs.size(); ++k) {
      const PortFacts& from = original.inputs[k];
      feed.bytes +=
          ConvertElements({from.dtype, from.shape, std::string(unread.substr(0, from.bytes))},
                          converted.facts().inputs[k], "a sample", "the converted model");
      unread.remove_prefix(from.bytes);
    }
    converted.Require(midge_reset(converted.interpreter()));
    outputs += RunOnHost(converted, feed);
  }
  return outputs;
}

size_t CountSameTop(const std::vector<double>& found, const std::vector<double>& expected,
                    size_t width) {
  size_t same = 0;
  for (size_t at = 0; at < found.size(); at += width) {
    const double *a = &found[at], *b = &expected[at];
    same += std::max_element(a, a + width) - a == std::max_element(b, b + width) - b;
  }
  return same;
}

OutputError ErrorOf(const std::vector<double>& found, const std::vector<double>& expected) {
  OutputError error;
  double signal = 0, noise = 0;
  for (size_t i = 0; i < found.size(); ++i) {
    const double difference = std::abs(found[i] - expected[i]);
    // A NaN must show, and not lose each comparison.
    if (difference > error.largest || std::isnan(difference)) error.largest = difference;
    signal += expected[i] * expected[i];
    noise += difference * difference;
  }
  error.root_mean_square = std::sqrt(noise / static_cast<double>(found.size()));
  error.signal_to_noise_db = noise == 0 ? INFINITY : 10 * std::log10(signal / noise);
  return error;
}

}  // namespace

std::vector<OutputError> MeasureError(PreparedModel& converted, const ModelFacts& original,
                                      const Feed& samples, const std::vector<Array>& expected) {
  const ModelFacts& facts = converted.facts();
  const auto same_shape = [](const PortFacts& a, const PortFacts& b) { return a.shape == b.shape; };
  const auto same_count = [&](const PortFacts& port, const Array& array) {
    return ElementCount(port.shape) * samples.steps == ElementCount(array.shape);
  };
  if (!std::equal(facts.inputs.begin(), facts.inputs.end(), original.inputs.begin(),
                  original.inputs.end(), same_shape) ||
      !std::equal(facts.outputs.begin(), facts.outputs.end(), expected.begin(), expected.end(),
                  same_count)) {
    Fail(
        "{} has other inputs or outputs than the float model. Remove any input that the model does "
        "not use, and any output whose size depends on the data.",
        converted.name());
  }

  converted.UseSimdKernels();
  const std::string outputs = RunEachAlone(converted, original, samples);
  std::vector<OutputError> errors;
  for (size_t k = 0; k < expected.size(); ++k) {
    const PortFacts& port = facts.outputs[k];
    const std::vector<double> found =
        RealValues(BytesOfPort(facts.outputs, k, samples.steps, outputs), port);
    const std::vector<double> wanted = RealValues(expected[k].data, expected[k].dtype);
    errors.push_back(ErrorOf(found, wanted));
    if (Squeezed(port.shape).size() == 1) {
      errors.back().same_top_class = CountSameTop(found, wanted, ElementCount(port.shape));
    }
  }
  return errors;
}

}  // namespace midge::host
