#include "compare/comparison.h"

#include <algorithm>
#include <set>

#include "compare/matching.h"
#include "run/convert.h"

namespace midge::host {
namespace {

constexpr Tolerance kForSameTypes = {0, kFloatTolerance};
// A signal-to-noise ratio of 20 dB.
constexpr Tolerance kForOtherTypes = {0.1, 0.1};

// The size that each tensor's error is held against: its own RMS, as a rule. But where a sum
// cancels, as the mean of centred values does, only rounding noise is left, which differs wildly
// and harms nothing. Such a tensor, and what is computed from it alone, keeps the size of the sum's
// terms.
std::map<int32_t, double> SignalSizes(const LayerRun& run) {
  constexpr double kNoise = 1e-5;
  std::map<int32_t, double> sizes;
  for (const auto& [tensor, values] : run.tensors) sizes[tensor] = values.Rms();
  std::set<int32_t> noise;
  for (const ModelGraph::Node& node : run.graph.nodes) {
    double terms = 0;
    bool only_noise = true;
    for (const int32_t input : node.inputs) {
      if (!sizes.count(input)) continue;
      terms = std::max(terms, sizes[input]);
      only_noise = only_noise && noise.count(input);
    }
    const bool sums = node.family == Family::kPooling || node.code == BuiltinCode::ADD ||
                      node.code == BuiltinCode::SUB;
    for (const int32_t output : node.outputs) {
      if (!(sums || only_noise) || !sizes.count(output) || sizes[output] >= kNoise * terms)
        continue;
      sizes[output] = terms;
      noise.insert(output);
    }
  }
  return sizes;
}

std::vector<Source> LayerSources(const LayerRun& run) {
  std::vector<Source> sources;
  for (size_t k = 0; k < run.graph.inputs.size(); ++k) {
    const int32_t tensor = run.graph.inputs[k];
    sources.push_back({Source::kInput, k, "", tensor, run.tensors.at(tensor).port()});
  }
  for (size_t index = 0; index < run.graph.nodes.size(); ++index) {
    const ModelGraph::Node& node = run.graph.nodes[index];
    for (const int32_t tensor : node.outputs) {
      if (!run.tensors.count(tensor)) continue;
      sources.push_back(
          {Source::kNode, index, node.Operation(), tensor, run.tensors.at(tensor).port()});
    }
  }
  return sources;
}

Source OutputSource(const LayerRun& run, size_t index) {
  return {Source::kOutput, index, "", run.graph.outputs[index], run.outputs[index].port()};
}

void AddLayers(const LayerRun& first, const LayerRun& second,
               const std::map<int32_t, int32_t>& matches, Comparison& comparison) {
  const std::vector<Source> firsts = LayerSources(first);
  std::map<int32_t, const Source*> first_at;
  for (const Source& source : firsts) first_at[source.tensor] = &source;
  const std::map<int32_t, double> signals = SignalSizes(first);
  std::set<int32_t> matched;
  for (const Source& source : LayerSources(second)) {
    ComparedTensor& row = comparison.rows.emplace_back();
    row.second = source;
    const auto match = matches.find(source.tensor);
    if (match == matches.end()) continue;
    matched.insert(match->second);
    row.first = *first_at.at(match->second);
    row.difference = DifferenceOf(first.tensors.at(match->second), second.tensors.at(source.tensor),
                                  signals.at(match->second));
  }
  for (const Source& source : firsts) {
    if (!matched.count(source.tensor)) comparison.only_in_first.push_back(source);
  }
}

void AddOutputs(const LayerRun& first, const LayerRun& second, const std::vector<size_t>& places,
                Comparison& comparison) {
  std::set<size_t> matched;
  for (size_t k = 0; k < second.outputs.size(); ++k) {
    ComparedTensor& row = comparison.rows.emplace_back();
    row.second = OutputSource(second, k);
    const size_t place = places[k];
    if (place >= first.outputs.size() ||
        first.outputs[place].count() != second.outputs[k].count()) {
      continue;
    }
    matched.insert(place);
    row.first = OutputSource(first, place);
    row.difference =
        DifferenceOf(first.outputs[place], second.outputs[k], first.outputs[place].Rms());
  }
  for (size_t k = 0; k < first.outputs.size(); ++k) {
    if (!matched.count(k)) comparison.only_in_first.push_back(OutputSource(first, k));
  }
}

std::set<std::string_view> TypesIn(const ModelGraph& graph) {
  std::set<std::string_view> types;
  for (const auto& [index, tensor] : graph.tensors) types.insert(tensor.type);
  // Shapes and axes come and go with fusions.
  types.erase("int32");
  types.erase("int64");
  return types;
}

Tolerance ToleranceFor(const LayerRun& first, const LayerRun& second,
                       const Comparison& comparison) {
  const auto is_requantized = [](const ComparedTensor& row) {
    return row.first && !SameEncoding(row.first->port, row.second.port);
  };
  const bool other_types =
      TypesIn(first.graph) != TypesIn(second.graph) ||
      std::any_of(comparison.rows.begin(), comparison.rows.end(), is_requantized);
  return other_types ? kForOtherTypes : kForSameTypes;
}

}  // namespace

const ComparedTensor* Comparison::FirstDifference() const {
  const auto found =
      std::find_if(rows.begin(), rows.end(), [](const ComparedTensor& row) { return row.differs; });
  return found != rows.end() ? &*found : nullptr;
}

bool Comparison::Agrees() const {
  // Outputs come last.
  return !FirstDifference() &&
         (only_in_first.empty() || only_in_first.back().kind != Source::kOutput);
}

Comparison Compare(const Contender& first, const Feed& first_feed, const Contender& second,
                   const Feed& second_feed, std::optional<double> tolerance) {
  const LayerRun a = RunLayers(first, first_feed), b = RunLayers(second, second_feed);
  const ModelFacts &a_facts = first.model.facts(), &b_facts = second.model.facts();
  std::map<int32_t, int32_t> matches;
  if (first.model.file() == second.model.file()) {
    for (const auto& [tensor, values] : b.tensors) matches[tensor] = tensor;
  } else {
    matches = MatchLayers(a, b, MatchPorts(a_facts.inputs, b_facts.inputs));
  }

  Comparison comparison;
  AddLayers(a, b, matches, comparison);
  AddOutputs(a, b, MatchPorts(a_facts.outputs, b_facts.outputs), comparison);
  comparison.tolerance =
      tolerance ? Tolerance{*tolerance, *tolerance} : ToleranceFor(a, b, comparison);
  for (ComparedTensor& row : comparison.rows) {
    const double allowed = IsIntegral(row.second.port.dtype) ? comparison.tolerance.integers
                                                             : comparison.tolerance.floats;
    row.differs =
        row.first ? row.difference.relative_error > allowed : row.second.kind == Source::kOutput;
  }
  return comparison;
}

}  // namespace midge::host
