// Runs the passes, and chooses among the plans that they offer.
#include "compiler/compile.h"

#include "compiler/graph_file.h"
#include "compiler/lower_in_regions.h"
#include "compiler/passes.h"
#include "ops/operator.h"
#include "runtime/crc32.h"
#include "support/failure.h"
#include "support/text.h"

namespace midge::host {
namespace {

// The passes take time that grows with the square of these, so a larger graph is compiled as it is.
constexpr size_t kMostNodesForPasses = 2000;
constexpr size_t kMostTensorsForPasses = 20000;

bool CanRunPasses(Model model) {
  // Compressed weights are not what their tensors say.
  return model.Nodes(0).size() <= kMostNodesForPasses &&
         model.Tensors(0).size() <= kMostTensorsForPasses &&
         model.Metadata(kCompressionMetadata).data == nullptr;
}

void Simplify(Graph& graph, Goal goal) {
  RemoveDeadNodes(graph);
  FoldConstants(graph, goal);
  FusePadding(graph);
  MergeTables(graph);
  FuseActivations(graph);
  RemoveDeadChannels(graph);
}

struct Candidate {
  Graph graph;
  std::unique_ptr<Lowered> lowered;
  LoweringOptions options;

  size_t ram_bytes() const { return lowered->ram_bytes(); }
};

class Compiler {
 public:
  Compiler(std::string_view file, const LoweringOptions& lowering, const CompileOptions& options)
      : file_(file), lowering_(lowering), options_(options) {}

  Image Run() {
    LoweringOptions plain = lowering_;
    plain.settings.target = {};
    const Lowered original(file_, plain);
    runs_passes_ = !options_.keep_tensors && CanRunPasses(original.model());

    return ImageOf(
        options_.ram_limit ? FastestWithin(*options_.ram_limit, original) : BestForGoal(original),
        original);
  }

 private:
  Candidate BestForGoal(const Lowered& original) {
    Candidate best = PlainPlan(original, options_.goal);
    if (options_.goal == Goal::kSpeed || options_.goal == Goal::kFlash) return best;

    // A step takes about 100 bytes of flash, so the balanced goal allows few, for a large gain.
    constexpr size_t kBalancedExtraSteps = 16;
    const bool balanced = options_.goal == Goal::kBalanced;
    const size_t most_nodes = balanced ? best.graph.nodes.size() + kBalancedExtraSteps : SIZE_MAX;
    for (const Graph& graph : StreamingsOf(best, most_nodes)) {
      Candidate streamed = Lower(graph);
      const size_t gain_needed = best.ram_bytes() / (balanced ? 12 : 50);
      if (streamed.ram_bytes() + gain_needed < best.ram_bytes()) best = std::move(streamed);
    }
    return best;
  }

  // Streaming costs fewer cycles than a leaner kernel does, until its bands get thin.
  Candidate FastestWithin(size_t limit, const Lowered& original) {
    std::vector<Goal> goals = {options_.goal};
    if (options_.goal == Goal::kBalanced) goals.insert(goals.begin(), Goal::kSpeed);
    if (options_.goal != Goal::kRam) goals.push_back(Goal::kRam);
    size_t smallest = SIZE_MAX;
    const auto fits = [&](const Candidate& candidate) {
      smallest = std::min(smallest, candidate.ram_bytes());
      return candidate.ram_bytes() <= limit;
    };
    for (const Goal goal : goals) {
      Candidate plain = PlainPlan(original, goal);
      if (fits(plain)) return plain;
      const size_t most_nodes = goal == Goal::kRam ? SIZE_MAX : plain.graph.nodes.size() + 128;
      for (const Graph& graph : StreamingsOf(plain, most_nodes)) {
        Candidate streamed = Lower(graph);
        if (fits(streamed)) return streamed;
      }
    }
    Fail(
        "no plan fits in {} bytes of RAM; the smallest takes {}. Raise --ram-limit to that, or "
        "shrink the "
        "model's largest layers, which `midge plan` shows.",
        Grouped(limit), Grouped(smallest));
  }

  std::vector<Graph> StreamingsOf(const Candidate& plain, size_t most_nodes) const {
    if (!runs_passes_ || options_.checked) return {};
    return Streamings(plain.graph, *plain.lowered, most_nodes);
  }

  Candidate Lower(const Graph& graph) const {
    LoweringOptions options = lowering_;
    options.settings.target.rewritten = true;
    return {graph, std::make_unique<Lowered>(WriteGraph(graph), options), options};
  }

  Candidate PlainPlan(const Lowered& original, Goal goal) {
    lowering_.settings.target.goal = goal;
    if (!runs_passes_) return {{}, std::make_unique<Lowered>(file_, lowering_), lowering_};
    Graph graph = ReadGraph(original);
    if (options_.checked) {
      RemoveDeadChannels(graph);
      return Lower(graph);
    }
    Simplify(graph, goal);
    Candidate best = Lower(graph);
    for (const Graph& reordered : Reorderings(graph)) {
      Candidate candidate = Lower(reordered);
      if (candidate.ram_bytes() < best.ram_bytes()) best = std::move(candidate);
    }
    return best;
  }

  Image ImageOf(const Candidate& candidate, const Lowered& original) const {
    std::vector<int32_t> origins;
    for (const GraphNode& node : candidate.graph.nodes) origins.push_back(node.origin);
    if (options_.checked) {
      Image image = MakeImage(*candidate.lowered, origins);
      AddChecks(image, *candidate.lowered, original, origins);
      return image;
    }
    if (options_.regions.empty()) return MakeImage(*candidate.lowered, origins);
    return MakeImage(
        *LowerInRegions(candidate.lowered->file(), candidate.options, options_.regions), origins);
  }

  std::string_view file_;
  LoweringOptions lowering_;
  const CompileOptions& options_;
  bool runs_passes_ = false;
};

}  // namespace

Image Compile(std::string_view file, Target target, uint32_t max_loop_turns,
              const CompileOptions& options) {
  LoweringOptions lowering = {{}, max_loop_turns, options.accept_custom, options.checked};
  lowering.settings.target = target;
  lowering.settings.target.compiled = true;
  lowering.settings.no_overlap = options.keep_tensors;
  Image image = Compiler(file, lowering, options).Run();
  image.header.source_crc = Crc32(file.data(), file.size());
  image.isa = target.isa;
  return image;
}

}  // namespace midge::host
