#include "run/feed.h"

#include "formats/npy.h"
#include "run/convert.h"
#include "support/failure.h"
#include "support/files.h"
#include "support/text.h"

namespace midge::host {
namespace {

// Bounds the time that a sequence of empty arrays can take.
constexpr size_t kMaxSteps = size_t{1} << 24;

std::string Label(const PortFacts& input, size_t index) {
  if (input.name.empty()) return fmt::format("input {}", index);
  return fmt::format("input {} (\"{}\")", index, Printable(input.name));
}

Array ReadArray(const std::string& path, const PortFacts& input, const std::string& label) {
  std::string file = ReadFile(path);
  if (HasNpyMagic(file) || EndsWith(path, ".npy") || EndsWith(path, ".npz")) {
    return DecodeNpy(file, path);
  }
  if (file.size() != input.bytes) {
    Fail("{} is {}, so it takes a .npy file or {} raw bytes, but {} is no .npy file and has {}.",
         label, TypeAndShape(input.dtype, input.shape), input.bytes, path, file.size());
  }
  return {input.dtype, input.shape, std::move(file)};
}

Feed ReadOneInput(const std::string& path, const PortFacts& input, const std::string& label) {
  Array array = ReadArray(path, input, label);
  Feed feed;
  feed.is_sequence = array.shape.size() == input.shape.size() + 1;
  if (Extents(array.shape.begin() + feed.is_sequence, array.shape.end()) != input.shape) {
    Fail(
        "{} takes shape {}, or that with a leading axis of steps, but {} has shape {}. Reshape it.",
        label, TupleText(input.shape), path, TupleText(array.shape));
  }
  if (feed.is_sequence) feed.steps = array.shape[0];
  if (feed.steps == 0 || feed.steps > kMaxSteps) {
    Fail("{} takes from 1 to {} steps, but {} has {}.", label, kMaxSteps, path, feed.steps);
  }
  feed.bytes = ConvertElements(std::move(array), input, path, label);
  return feed;
}

void RequireOneFileEach(const std::vector<PortFacts>& inputs, size_t file_count) {
  if (file_count == inputs.size()) return;
  std::string list;
  for (size_t k = 0; k < inputs.size(); ++k) {
    list += fmt::format("\n  {}: {}", Label(inputs[k], k),
                        TypeAndShape(inputs[k].dtype, inputs[k].shape));
  }
  Fail("the model has {}, but --input names {}. Give one file for each input, in order.{}",
       Counted(inputs.size(), "input"), Counted(file_count, "file"), list);
}

std::string StepsText(const Feed& feed) {
  return feed.is_sequence ? Counted(feed.steps, "step") : "no axis of steps";
}

}  // namespace

Feed ReadFeed(const ModelFacts& model, const std::vector<std::string>& paths) {
  RequireOneFileEach(model.inputs, paths.size());
  if (paths.empty()) return {};

  std::vector<Feed> parts;
  for (size_t k = 0; k < paths.size(); ++k) {
    parts.push_back(ReadOneInput(paths[k], model.inputs[k], Label(model.inputs[k], k)));
    if (parts[k].steps != parts[0].steps || parts[k].is_sequence != parts[0].is_sequence) {
      Fail("all inputs must have the same steps, but {} has {} and {} has {}.", paths[0],
           StepsText(parts[0]), paths[k], StepsText(parts[k]));
    }
  }

  Feed feed = {parts[0].steps, parts[0].is_sequence, {}};
  const size_t output_bytes = feed.steps * TotalBytes(model.outputs);
  if (output_bytes > kMaxBytes) {
    Fail("the outputs of {} take {} bytes, and the limit is {}. Split the sequence.",
         Counted(feed.steps, "step"), Grouped(output_bytes), Grouped(kMaxBytes));
  }
  for (size_t step = 0; step < feed.steps; ++step) {
    for (size_t k = 0; k < parts.size(); ++k) {
      feed.bytes.append(parts[k].bytes, step * model.inputs[k].bytes, model.inputs[k].bytes);
    }
  }
  return feed;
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
  const size_t stride = TotalBytes(model.outputs);
  const std::vector<std::string> paths = OutputPaths(model, folder);
  std::vector<std::string> contents;
  size_t offset = 0;
  for (const PortFacts& output : model.outputs) {
    Array array = {output.dtype, OutputShape(output, feed), {}};
    for (size_t step = 0; step < feed.steps; ++step) {
      array.data += bytes.substr(step * stride + offset, output.bytes);
    }
    offset += output.bytes;
    contents.push_back(EncodeNpy(array));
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
