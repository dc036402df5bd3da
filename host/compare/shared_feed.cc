#include "compare/shared_feed.h"

#include <algorithm>

#include "compare/matching.h"
#include "run/convert.h"
#include "run/on_host.h"
#include "support/failure.h"
#include "support/text.h"

namespace midge::host {
namespace {

bool StandsForReals(const PortFacts& port) {
  return IsQuantized(port) || port.dtype == Dtype{Dtype::kFloat, sizeof(float)};
}

void RequireSameInputs(const PreparedModel& first, const PreparedModel& second) {
  constexpr char kRemedy[] = "Compare two forms of one network.";
  const std::vector<PortFacts>&firsts = first.facts().inputs, &seconds = second.facts().inputs;
  if (firsts.size() != seconds.size()) {
    Fail("{} takes {}, but {} takes {}. {}", first.name(), Counted(firsts.size(), "input"),
         second.name(), seconds.size(), kRemedy);
  }
  const std::vector<size_t> places = MatchPorts(firsts, seconds);
  for (size_t k = 0; k < seconds.size(); ++k) {
    const PortFacts &a = firsts[places[k]], &b = seconds[k];
    const bool both_real = StandsForReals(a) && StandsForReals(b);
    if (ElementCount(a.shape) == ElementCount(b.shape) && (both_real || a.dtype == b.dtype))
      continue;
    Fail("input {} of {} is {}, but input {} of {} is {}. {}", places[k], first.name(),
         TypeAndShape(a.dtype, a.shape), k, second.name(), TypeAndShape(b.dtype, b.shape), kRemedy);
  }
}

Feed ConvertFeed(const Feed& feed, const PreparedModel& from, const PreparedModel& to) {
  const std::vector<PortFacts>&sources = from.facts().inputs, &ports = to.facts().inputs;
  const std::vector<size_t> places = MatchPorts(sources, ports);
  Feed converted = {feed.steps, feed.is_sequence, {}};
  for (size_t step = 0; step < feed.steps; ++step) {
    const std::string_view given = std::string_view(feed.bytes).substr(step * TotalBytes(sources));
    for (size_t k = 0; k < ports.size(); ++k) {
      const PortFacts& source = sources[places[k]];
      const std::string bytes = BytesOfPort(sources, places[k], 1, given);
      if (SameEncoding(source, ports[k]) || !StandsForReals(source) || !StandsForReals(ports[k])) {
        converted.bytes += bytes;
        continue;
      }
      converted.bytes += ConvertElements(ArrayOf(RealValues(bytes, source)), ports[k], "the data",
                                         fmt::format("input {} of {}", k, to.name()));
    }
  }
  return converted;
}

}  // namespace

std::pair<Feed, Feed> SharedFeed(PreparedModel& first, PreparedModel& second,
                                 const std::vector<std::string>& paths, const ReadFiles& read) {
  RequireSameInputs(first, second);
  const auto feed_through = [&](bool is_first) -> std::pair<Feed, Feed> {
    PreparedModel& model = is_first ? first : second;
    std::vector<std::string> ordered = paths;
    if (paths.size() == model.facts().inputs.size()) {
      const std::vector<size_t> places = MatchPorts(first.facts().inputs, model.facts().inputs);
      std::transform(places.begin(), places.end(), ordered.begin(),
                     [&](size_t place) { return paths[place]; });
    }
    const Feed feed = paths.empty() ? MadeUpFeed(model) : read(model.facts(), ordered);
    if (is_first) return {feed, ConvertFeed(feed, first, second)};
    return {ConvertFeed(feed, second, first), feed};
  };

  // Made-up values should cover the quantised range; real ones should lose no precision.
  const bool first_is_finer = TotalBytes(first.facts().inputs) >= TotalBytes(second.facts().inputs);
  if (paths.empty()) return feed_through(!first_is_finer);
  try {
    return feed_through(first_is_finer);
  } catch (const Failure& failure) {
    try {
      return feed_through(!first_is_finer);
    } catch (const Failure&) {
      throw failure;
    }
  }
}

}  // namespace midge::host
