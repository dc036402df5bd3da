// The bytes of a model's inputs and outputs, over a sequence of invokes.
#pragma once

#include <string>
#include <vector>

#include "analysis/model_facts.h"
#include "support/output_files.h"

namespace midge::host {

struct Feed {
  size_t steps = 1;
  bool is_sequence = false;  // The files had an extra leading axis, so the outputs get one.
  std::string bytes;         // For each step, each input in turn.
};

void RequireRoomForOutputs(const ModelFacts& model, size_t steps);

// `bytes` holds, for each step, each port in turn. Returns the steps of one port.
std::string BytesOfPort(const std::vector<PortFacts>& ports, size_t index, size_t steps,
                        std::string_view bytes);

// FOLDER/output_K.npy, for each output.
std::vector<std::string> OutputPaths(const ModelFacts& model, const std::string& folder);

// `bytes` holds, for each step, each output in turn.
void WriteOutputs(const ModelFacts& model, const Feed& feed, std::string_view bytes,
                  const std::string& folder, const OutputFiles& destination);

Extents OutputShape(const PortFacts& output, const Feed& feed);
size_t TotalBytes(const std::vector<PortFacts>& ports);

// Such as "int8 (1, 49, 10, 1)".
std::string TypeAndShape(Dtype dtype, const Extents& shape);

}  // namespace midge::host
