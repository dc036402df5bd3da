// Runs the passes, and chooses among the plans that they offer.
#include "compiler/compile.h"

#include "compiler/graph_file.h"
#include "compiler/passes.h"
#include "ops/operator.h"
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
    const bool runs_passes = !options_.keep_tensors && CanRunPasses(original.model());

    // Under a limit, each goal that is leaner than the one asked for gets its turn.
    std::vector<Goal> goals = {options_.goal};
    if (options_.ram_limit && options_.goal != Goal::kRam) goals.push_back(Goal::kRam);
    if (options_.ram_limit && options_.goal == Goal::kBalanced)
      goals.insert(goals.begin(), Goal::kSpeed);
    std::vector<Candidate> plains;
    for (const Goal goal : goals) {
      lowering_.settings.target.goal = goal;
      plains.push_back(runs_passes ? PlainPlan(original, goal)
                                   : Candidate{{}, std::make_unique<Lowered>(file_, lowering_)});
      const bool done = options_.ram_limit ? Fits(plains.back()) : goal != Goal::kRam;
      if (done) return ImageOf(plains.back());
    }

    Candidate best = std::move(plains.back());
    const std::vector<Graph> streamings =
        runs_passes ? Streamings(best.graph, *best.lowered) : std::vector<Graph>();
    for (const Graph& graph : streamings) {
      Candidate streamed = Lower(graph);
      if (options_.ram_limit && Fits(streamed)) return ImageOf(streamed);
      // Later versions take more steps, which a few bytes do not repay.
      const size_t gain_needed = options_.ram_limit ? 0 : best.ram_bytes() / 50;
      if (streamed.ram_bytes() + gain_needed < best.ram_bytes()) best = std::move(streamed);
    }
    if (options_.ram_limit) {
      Fail(
          "no plan fits in {} bytes of RAM; the smallest takes {}. Raise --ram-limit to that, or "
          "shrink the "
          "model's largest layers, which `midge plan` shows.",
          Grouped(*options_.ram_limit), Grouped(smallest_));
    }
    return ImageOf(best);
  }

 private:
  Candidate Lower(const Graph& graph) const {
    LoweringOptions options = lowering_;
    options.settings.target.rewritten = true;
    return {graph, std::make_unique<Lowered>(WriteGraph(graph), options)};
  }

  bool Fits(const Candidate& candidate) {
    smallest_ = std::min(smallest_, candidate.ram_bytes());
    return candidate.ram_bytes() <= *options_.ram_limit;
  }

  Candidate PlainPlan(const Lowered& original, Goal goal) const {
    Graph graph = ReadGraph(original);
    Simplify(graph, goal);
    Candidate best = Lower(graph);
    for (const Graph& reordered : Reorderings(graph)) {
      Candidate candidate = Lower(reordered);
      if (candidate.ram_bytes() < best.ram_bytes()) best = std::move(candidate);
    }
    return best;
  }

  static Image ImageOf(const Candidate& candidate) {
    std::vector<int32_t> origins;
    for (const GraphNode& node : candidate.graph.nodes) origins.push_back(node.origin);
    return MakeImage(*candidate.lowered, origins);
  }

  std::string_view file_;
  LoweringOptions lowering_;
  const CompileOptions& options_;
  size_t smallest_ = SIZE_MAX;
};

}  // namespace

Image Compile(std::string_view file, Target target, uint32_t max_loop_turns,
              const CompileOptions& options) {
  LoweringOptions lowering = {{}, max_loop_turns, options.accept_custom};
  lowering.settings.target = target;
  lowering.settings.target.compiled = true;
  lowering.settings.no_overlap = options.keep_tensors;
  return Compiler(file, lowering, options).Run();
}

}  // namespace midge::host
