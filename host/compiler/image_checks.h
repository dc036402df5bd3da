// What a model that is compiled with --checked carries beyond its plan.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace midge::host {

struct Image;
class Lowered;

struct ImageChecks {
  struct Line {
    std::string text;
    int32_t subgraph;
    int32_t tensor;
  };

  uint32_t checker_bytes = 0;  // Zero unless it is checked.
  std::vector<uint32_t> map;   // The BufferMap and its records, as they lie in the plan.
  std::vector<std::string> step_names;
  std::vector<Line> dump;
};

// Both set-ups were checked ones. `origins` is that of MakeImage.
void AddChecks(Image& image, const Lowered& compiled, const Lowered& original,
               const std::vector<int32_t>& origins);

}  // namespace midge::host
