// Converters add QUANTIZE nodes, fuse activations, fold constants and reorder branches, but they
// keep the operators that do the work. So each graph is cut into stages: one such operator, and the
// light ones that follow it. Stages match if their parents do. Names and values only break ties, or
// pick up the thread where the graphs differ, so a layer that is very wrong is still matched.
#include "compare/matching.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <tuple>

namespace midge::host {
namespace {

using Node = ModelGraph::Node;

// Keeps the time linear when thousands of stages look alike.
constexpr size_t kMostCandidates = 256;

// What was done to a stage's first tensor, as a number that is equal in both models.
using Chain = size_t;
constexpr Chain kUnchanged = 0;

class Chains {
 public:
  Chain After(std::string_view operation, std::vector<Chain> operands) {
    std::sort(operands.begin(), operands.end());
    return numbers_.try_emplace({operation, operands}, numbers_.size() + 1).first->second;
  }

 private:
  std::map<std::pair<std::string_view, std::vector<Chain>>, Chain> numbers_;
};

bool KeepsValues(const Node& node) {
  return node.family == Family::kConversion || node.code == BuiltinCode::RESHAPE ||
         node.code == BuiltinCode::SQUEEZE || node.code == BuiltinCode::EXPAND_DIMS ||
         node.code == BuiltinCode::PAD || node.code == BuiltinCode::PADV2;
}

struct Member {
  int32_t tensor;
  const Node* writer;  // Null for an input of the model.
  const Values* values;
  Chain chain;
};

struct Stage {
  const Member& root() const { return members.front(); }

  std::vector<Member> members;
  std::set<size_t> parents;
  std::set<Chain> exits;  // What later stages read, and the model's outputs.
};

// The inputs' stages come first.
std::vector<Stage> StagesOf(const LayerRun& run, Chains& chains) {
  std::vector<Stage> stages;
  std::map<int32_t, std::pair<size_t, Chain>> places;
  const auto add = [&](size_t stage, int32_t tensor, const Node* writer, Chain chain) {
    stages[stage].members.push_back({tensor, writer, &run.tensors.at(tensor), chain});
    places[tensor] = {stage, chain};
  };
  const auto mark_exits = [&](const std::vector<int32_t>& tensors) {
    for (const int32_t tensor : tensors) {
      if (places.count(tensor)) stages[places[tensor].first].exits.insert(places[tensor].second);
    }
  };
  for (const int32_t tensor : run.graph.inputs) {
    stages.emplace_back();
    add(stages.size() - 1, tensor, nullptr, kUnchanged);
  }

  for (const Node& node : run.graph.nodes) {
    std::set<size_t> parents;
    std::vector<Chain> operands;
    for (const int32_t tensor : node.inputs) {
      if (!places.count(tensor)) continue;
      parents.insert(places[tensor].first);
      operands.push_back(places[tensor].second);
    }
    const bool light =
        parents.size() == 1 && (KeepsValues(node) || node.family == Family::kElementwise);
    Chain chain = kUnchanged;
    if (light) chain = KeepsValues(node) ? operands[0] : chains.After(node.name, operands);
    if (!node.activation.empty()) chain = chains.After(node.activation, {chain});
    if (!light) mark_exits(node.inputs);
    for (const int32_t tensor : node.outputs) {
      if (!run.tensors.count(tensor)) continue;
      if (!light) stages.push_back({{}, parents, {}});
      add(light ? *parents.begin() : stages.size() - 1, tensor, &node, chain);
    }
  }
  mark_exits(run.graph.outputs);
  return stages;
}

bool SameOperator(const Member& a, const Member& b) {
  return a.writer && b.writer ? a.writer->name == b.writer->name : a.writer == b.writer;
}

bool SameName(const Member& a, const Member& b) {
  return !a.values->port().name.empty() && a.values->port().name == b.values->port().name;
}

double Likeness(const Member& a, const Member& b) {
  return a.values->CorrelationWith(*b.values) + (SameName(a, b) ? 0.5 : 0) +
         (SameOperator(a, b) ? 0.25 : 0);
}

// A dense layer may become a 1x1 convolution, and a mean a pooling.
bool DoSameWork(const Member& a, const Member& b) {
  const Family family = a.writer->family;
  return SameOperator(a, b) ||
         (family == b.writer->family && (family == Family::kWeights || family == Family::kPooling));
}

// Of the stage's members that are of the same size and pass the test, the most like `wanted`.
template <typename Test>
const Member* MostLike(const Member& wanted, const Stage& stage, Test test) {
  const Member* best = nullptr;
  double best_likeness = 0;
  size_t tried = 0;
  for (const Member& member : stage.members) {
    if (member.values->count() != wanted.values->count() || !test(member)) continue;
    const double likeness = Likeness(member, wanted);
    if (!best || likeness > best_likeness + 1e-9) best = &member, best_likeness = likeness;
    if (++tried == kMostCandidates) break;
  }
  return best;
}

void MatchMembers(const Stage& first, const Stage& second, std::map<int32_t, int32_t>& matches) {
  // Otherwise one side folded something into its weights, and only the stages' results correspond.
  const bool same_steps = first.exits == second.exits;
  for (const Member& member : second.members) {
    const bool is_input = !second.root().writer && member.chain == kUnchanged;
    const Member* match = MostLike(member, first, [&](const Member& other) {
      if (same_steps || is_input) return other.chain == member.chain;
      if (second.exits.count(member.chain)) return first.exits.count(other.chain) != 0;
      return SameName(other, member) && SameOperator(other, member);
    });
    if (match) matches[member.tensor] = match->tensor;
  }
}

class StageMatcher {
 public:
  StageMatcher(const std::vector<Stage>& first, const std::vector<Stage>& second,
               const std::vector<size_t>& inputs)
      : first_(first), second_(second) {
    for (size_t k = 0; k < inputs.size(); ++k) partners_[k] = inputs[k];
    for (size_t i = inputs.size(); i < first.size(); ++i) {
      free_.insert(i);
      first_twins_[{first[i].parents, first[i].root().values->count()}].push_back(i);
    }
    for (size_t i = inputs.size(); i < second.size(); ++i) {
      second_twins_[{second[i].parents, second[i].root().values->count()}].push_back(i);
    }
    for (size_t i = inputs.size(); i < second.size(); ++i) {
      if (!partners_.count(i)) MatchByParents(second[i]);
      if (!partners_.count(i)) MatchByContent(i);
    }
  }

  // From the second model's stages to the first's.
  const std::map<size_t, size_t>& partners() const { return partners_; }

 private:
  // Stages with the same parents and the same size.
  using Twins = std::map<std::pair<std::set<size_t>, size_t>, std::vector<size_t>>;

  void Pair(size_t first, size_t second) {
    if (!partners_.count(second) && free_.erase(first)) partners_[second] = first;
  }

  // Settles all its twins too, the surest first, so that a damaged one takes what is left.
  void MatchByParents(const Stage& stage) {
    std::set<size_t> parents;
    for (const size_t parent : stage.parents) {
      if (!partners_.count(parent)) return;
      parents.insert(partners_[parent]);
    }
    const size_t count = stage.root().values->count();
    const std::vector<size_t> seconds = std::move(second_twins_[{stage.parents, count}]);
    const std::vector<size_t>& firsts = first_twins_[{parents, count}];
    for (size_t start = 0; start < seconds.size(); start += kMostCandidates) {
      std::vector<std::tuple<double, size_t, size_t>> offers;
      for (size_t j = start; j < std::min(seconds.size(), start + kMostCandidates); ++j) {
        for (size_t i = start; i < std::min(firsts.size(), start + kMostCandidates); ++i) {
          const Member &a = first_[firsts[i]].root(), &b = second_[seconds[j]].root();
          if (DoSameWork(a, b)) offers.emplace_back(-Likeness(a, b), firsts[i], seconds[j]);
        }
      }
      std::sort(offers.begin(), offers.end());
      for (const auto& [unlikeness, first, second] : offers) Pair(first, second);
    }
  }

  void MatchByContent(size_t second) {
    constexpr double kSureCorrelation = 0.95;
    constexpr size_t kEnoughValues = 8;
    const Member& wanted = second_[second].members.back();
    const auto is_sure = [&](const Member& other) {
      return SameName(other, wanted) ||
             (wanted.values->count() >= kEnoughValues &&
              other.values->CorrelationWith(*wanted.values) > kSureCorrelation);
    };
    std::vector<std::pair<double, size_t>> offers;
    size_t tried = 0;
    for (const size_t first : free_) {
      if (const Member* match = MostLike(wanted, first_[first], is_sure)) {
        offers.emplace_back(-Likeness(*match, wanted), first);
      }
      if (++tried == 4 * kMostCandidates) break;
    }
    if (!offers.empty()) Pair(std::min_element(offers.begin(), offers.end())->second, second);
  }

  const std::vector<Stage>& first_;
  const std::vector<Stage>& second_;
  Twins first_twins_;
  Twins second_twins_;
  std::set<size_t> free_;  // The first model's stages that have no partner.
  std::map<size_t, size_t> partners_;
};

}  // namespace

std::vector<size_t> MatchPorts(const std::vector<PortFacts>& first,
                               const std::vector<PortFacts>& second) {
  std::map<std::string_view, size_t> unused;
  for (size_t k = 0; k < first.size(); ++k) unused[first[k].name] = k;
  std::vector<size_t> places(second.size());
  for (size_t k = 0; k < second.size(); ++k) {
    const auto found = unused.find(second[k].name);
    if (found == unused.end()) {
      std::iota(places.begin(), places.end(), 0);
      break;
    }
    places[k] = found->second;
    unused.erase(found);
  }
  return places;
}

std::map<int32_t, int32_t> MatchLayers(const LayerRun& first, const LayerRun& second,
                                       const std::vector<size_t>& inputs) {
  Chains chains;
  const std::vector<Stage> firsts = StagesOf(first, chains), seconds = StagesOf(second, chains);
  const StageMatcher matcher(firsts, seconds, inputs);
  std::map<int32_t, int32_t> matches;
  for (const auto& [b, a] : matcher.partners()) MatchMembers(firsts[a], seconds[b], matches);
  return matches;
}

}  // namespace midge::host
