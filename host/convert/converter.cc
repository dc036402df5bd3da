#include "convert/converter.h"

#include <unistd.h>

#include "formats/npy.h"
#include "support/failure.h"
#include "support/process.h"
#include "support/text.h"
#include "target/source_tree.h"

namespace midge::host {
namespace {

constexpr std::string_view kEmbeddedFolder = "python/midge/convert/";

// The current folder leaves the path, so that a keras.py of the user's cannot stand in for Keras.
constexpr char kLauncher[] =
    "import sys; sys.path = [sys.argv[1], *filter(None, sys.path)]; "
    "from midge_convert.main import main; main(sys.argv[1])";

bool Exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

std::string LastLinesOf(std::string_view text, size_t most_lines = SIZE_MAX) {
  std::vector<std::string> lines = Split(text, "\r\n");
  lines.erase(lines.begin(), lines.end() - std::min(lines.size(), most_lines));
  for (std::string& line : lines) line = Printable(line);
  return Join(lines, "\n");
}

PortFacts InputFrom(const Json& json) {
  PortFacts input;
  input.name = json.Find("name")->text();
  for (const Json& extent : json.Find("shape")->items()) input.shape.push_back(extent.integer());
  const std::string& type = json.Find("dtype")->text();
  for (const Dtype dtype : {Dtype{Dtype::kFloat, 4}, Dtype{Dtype::kBool, 1}, Dtype{Dtype::kUint, 1},
                            Dtype{Dtype::kInt, 1}, Dtype{Dtype::kInt, 2}, Dtype{Dtype::kInt, 4},
                            Dtype{Dtype::kInt, 8}}) {
    if (dtype.Name() != type) continue;
    input.dtype = dtype;
    input.bytes = ElementCount({ElementCount(input.shape), dtype.size});
    if (input.bytes <= kMaxBytes) return input;
    Fail("the input \"{}\" has shape {}, which is past the limit of {} bytes. Check --input-shape.",
         Printable(input.name), TupleText(input.shape), Grouped(kMaxBytes));
  }
  Fail("the input \"{}\" is {}. Give the model float32 or integer inputs.", Printable(input.name),
       Printable(type));
}

}  // namespace

Converter::Converter(TrainedModel source, ConverterOptions options)
    : source_(std::move(source)), options_(std::move(options)) {
  options_.python = FindPython(source_.framework, options_.python);
  const SourceTree tree = SourceTree::Embedded();
  for (const std::string& path : tree.List(kEmbeddedFolder, ".py")) {
    folder_.Write("midge_convert/" + path.substr(kEmbeddedFolder.size()), tree.Content(path));
  }
  const Json reply = Ask("");
  for (const Json& input : reply.Find("inputs")->items()) facts_.inputs.push_back(InputFrom(input));
  for (const Json& note : reply.Find("notes")->items()) notes_.push_back(note.text());
}

Json Converter::Ask(const std::string& quantize) const {
  const JsonObject source = {{"path", source_.path},
                             {"function", source_.function},
                             {"weights", options_.weights},
                             {"input_shapes", options_.input_shapes},
                             {"channels_last", options_.channels_last}};
  const JsonObject request = {
      {"framework", source_.framework == Framework::kTorch ? "torch" : "keras"},
      {"quantize", quantize},
      {"source", source}};
  folder_.Write("request.json", Json(request).Dump());
  const std::string reply_path = folder_.Write("reply.json", "");

  const Completion completion = Execute({{options_.python, "-c", kLauncher, folder_.path()}});
  if (options_.verbose) fmt::print(stderr, "{}\n", LastLinesOf(completion.output));
  const std::string text = ReadFile(reply_path);
  if (text.empty()) {
    constexpr size_t kShownLines = 8;
    Fail("{} stopped with status {} while it converted {}. --verbose shows all that it said:\n{}",
         options_.python, completion.status, source_.path,
         LastLinesOf(completion.output, kShownLines));
  }
  Json reply = Json::Parse(text, "the converter's reply");
  if (const Json* error = reply.Find("error")) Fail("{}", LastLinesOf(error->text()));
  return reply;
}

void Converter::WriteSamples(std::string_view stem, const Feed& feed) const {
  for (size_t k = 0; k < facts_.inputs.size(); ++k) {
    const PortFacts& input = facts_.inputs[k];
    folder_.Write(fmt::format("{}_{}.npy", stem, k),
                  EncodeNpy({input.dtype, OutputShape(input, feed),
                             BytesOfPort(facts_.inputs, k, feed.steps, feed.bytes)}));
  }
}

Conversion Converter::Convert(const std::string& quantize, const Feed& calibration,
                              const Feed& validation) {
  WriteSamples("calibration", calibration);
  WriteSamples("validation", validation);
  Ask(quantize);
  Conversion conversion = {ReadFile(folder_.PathOf("model.tflite")), {}};
  for (size_t k = 0;; ++k) {
    const std::string path = folder_.PathOf(fmt::format("expected_{}.npy", k));
    if (!Exists(path)) return conversion;
    conversion.expected.push_back(
        DecodeNpy(ReadFile(path), fmt::format("the float model's output {}", k)));
  }
}

}  // namespace midge::host
