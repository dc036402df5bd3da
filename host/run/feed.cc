#include "run/feed.h"

#include "formats/npy.h"
#include "support/failure.h"
#include "support/files.h"
#include "support/text.h"

namespace midge::host {

void RequireRoomForOutputs(const ModelFacts& model, size_t steps) {
  const size_t bytes = steps * TotalBytes(model.outputs);
  if (bytes <= kMaxBytes) return;
  Fail("the outputs of {} take {} bytes, and the limit is {}. Split the sequence.",
       Counted(steps, "step"), Grouped(bytes), Grouped(kMaxBytes));
}

std::string BytesOfPort(const std::vector<PortFacts>& ports, size_t index, size_t steps,
                        std::string_view bytes) {
  const size_t stride = TotalBytes(ports);
  size_t offset = 0;
  for (size_t k = 0; k < index; ++k) offset += ports[k].bytes;
  std::string port;
  for (size_t step = 0; step < steps; ++step) {
    port += bytes.substr(step * stride + offset, ports[index].bytes);
  }
  return port;
}

std::vector<std::string> OutputPaths(const ModelFacts& model, const std::string& folder) {
  std::vector<std::string> paths(model.outputs.size());
  for (size_t k = 0; k < paths.size(); ++k) {
    paths[k] = fmt::format("{}{}output_{}.npy", folder, EndsWith(folder, "/") ? "" : "/", k);
  }
  return paths;
}

void WriteOutputs(const ModelFacts& model, const Feed& feed, std::string_view bytes,
                  const std::string& folder, const OutputFiles& destination) {
  const std::vector<std::string> paths = OutputPaths(model, folder);
  std::vector<std::string> contents;
  for (size_t k = 0; k < paths.size(); ++k) {
    const PortFacts& output = model.outputs[k];
    contents.push_back(EncodeNpy({output.dtype, OutputShape(output, feed),
                                  BytesOfPort(model.outputs, k, feed.steps, bytes)}));
  }

  std::vector<FileToWrite> files;
  for (size_t k = 0; k < paths.size(); ++k) files.push_back({paths[k], contents[k]});
  destination.Write(files);
}

Extents OutputShape(const PortFacts& output, const Feed& feed) {
  Extents shape = output.shape;
  if (feed.is_sequence) shape.insert(shape.begin(), feed.steps);
  return shape;
}

size_t TotalBytes(const std::vector<PortFacts>& ports) {
  size_t bytes = 0;
  for (const PortFacts& port : ports) bytes += port.bytes;
  return bytes;
}

std::string TypeAndShape(Dtype dtype, const Extents& shape) {
  return dtype.Name() + " " + TupleText(shape);
}

}  // namespace midge::host
