#include "compiler/image_facts.h"

#include <fmt/core.h>

namespace midge::host {

void DescribeImage(const Image& image, ModelFacts& facts) {
  std::map<std::pair<int32_t, int32_t>, size_t> node_at;
  for (const NodeFacts& node : facts.nodes)
    node_at.emplace(std::pair(node.subgraph, node.index), node_at.size());

  facts.steps.clear();
  std::map<uint32_t, std::string> use_at;
  for (const ImageStep& step : image.steps) {
    const auto node = node_at.find({step.step.subgraph, step.step.node});
    facts.steps.push_back({node != node_at.end() ? node->second : StepFacts::kNoNode,
                           image.kernels[step.step.kernel].name, step.macs, step.time});
    if (node == node_at.end()) continue;
    use_at[step.time] = fmt::format("node {} ({})", step.step.node, facts.nodes[node->second].name);
  }

  facts.buffers.clear();
  for (const RecordedBuffer& buffer : image.buffers) {
    const std::string role = buffer.first_time == buffer.last_time ? "scratch of " : "result of ";
    const auto use = use_at.find(buffer.first_time);
    facts.buffers.push_back({OffsetOf(buffer.place), buffer.bytes, buffer.first_time,
                             buffer.last_time,
                             buffer.first_time == 0 ? "input"
                             : use != use_at.end()  ? role + use->second
                                                    : "result"});
  }
  facts.forms.clear();
  facts.arena_bytes = image.ram_bytes();
  facts.arena_parts = {image.header.activation_bytes, image.header.state_bytes};
  facts.arena_parts.other = image.checks.checker_bytes;
}

}  // namespace midge::host
