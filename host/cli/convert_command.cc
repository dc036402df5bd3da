#include <fmt/core.h>

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "cli/checklist.h"
#include "cli/input_options.h"
#include "cli/model_options.h"
#include "cli/printing.h"
#include "cli/progress_bar.h"
#include "convert/conversion_error.h"
#include "convert/converter.h"
#include "formats/numbers.h"
#include "inputs/file_kind.h"
#include "inputs/samples.h"
#include "run/convert.h"
#include "support/failure.h"
#include "support/output_files.h"
#include "support/text.h"

namespace midge::host {
namespace {

// Empty if the text is no shape.
Extents ParseShape(const std::string& text) {
  Extents shape;
  for (const std::string& piece : Split(text, ",x() ")) {
    shape.push_back(ParseCount(piece).value_or(0));
    if (shape.back() == 0 || shape.back() > INT32_MAX) return {};
  }
  return shape;
}

std::string FaultOfShape(const std::string& text) {
  return ParseShape(text).empty() ? "expected a shape such as 1,96,96,3, but found " + text : "";
}

void RequireFinite(const ModelFacts& model, const Feed& feed, const std::string& file) {
  for (size_t k = 0; k < model.inputs.size(); ++k) {
    const std::string bytes = BytesOfPort(model.inputs, k, feed.steps, feed.bytes);
    if (AllFinite(RealValues(bytes, model.inputs[k]))) continue;
    Fail("{} holds NaN or infinity, which has no place in a range. Remove such samples.", file);
  }
}

class ConvertCommand : public Subcommand {
 public:
  ConvertCommand()
      : Subcommand("convert", "Turn a Keras or PyTorch model into a quantised .tflite",
                   "midge convert model.keras --calibration samples.npy -o model.tflite\n"
                   "midge convert model.pt2 --calibration photos --resize crop --scale 0,1 "
                   "-o model.tflite --target cortex-m4") {
    Add("MODEL", &source_, "A .keras, .h5 or .pt2 file, a SavedModel, or FILE.py:NAME").Required();
    Add("-o,--output", &model_.path, "The .tflite file to write").Path("FILE").Required();
    Add("--quantize", &quantize_, "8-bit weights with 8- or 16-bit activations, or float32")
        .OneOf({"int8", "16x8", "none"})
        .ShowDefault();
    Add("--calibration", &inputs_.paths, "Typical inputs: a folder, or a file for each input")
        .ValueName("FILE");
    Add("--validation", &validation_, "Other inputs, to measure the error on").ValueName("FILE");
    Add("--max-samples", &max_samples_, "The most samples to take of each, evenly spread")
        .Range(1, INT32_MAX)
        .ShowDefault();
    Add("--input-shape", &shapes_, "For each input, its shape with the batch axis")
        .ValueName("1,96,96,3")
        .Check(FaultOfShape);
    Add("--weights", &converter_.weights, "Weights to load into FILE.py:NAME").Path("FILE");
    Add("--channels-last", &converter_.channels_last, "Give a PyTorch model NHWC inputs");
    Add("--python", &converter_.python, "The Python that has the framework").Path("PROGRAM");
    Add("--verbose", &converter_.verbose, "Show what the framework prints");
    model_.AddTarget(*this);
    limits_.AddTo(*this);
    AddPreparationOptions(*this, inputs_);
    AddJsonFlag(*this, model_.json);
    AddForceFlag(*this, force_);
    AddRule([this] {
      if (quantize_ != "none" && inputs_.paths.empty()) {
        throw UsageError("--calibration is required, unless --quantize is none");
      }
    });
  }

  Outcome Run() override {
    const TrainedModel source = IdentifyModel(source_);
    if (converter_.channels_last && source.framework != Framework::kTorch) {
      throw UsageError("--channels-last is for PyTorch models");
    }
    if (!converter_.weights.empty() && source.function.empty()) {
      throw UsageError("--weights is for a model that is given as FILE.py:NAME");
    }
    const OutputFiles destination = {FilesToRead(source), force_};
    destination.RequireReplaceable(model_.path);
    for (const std::string& text : shapes_) converter_.input_shapes.push_back(ParseShape(text));

    Converter converter(source, converter_);
    Note(converter.notes());
    const Feed calibration = ReadSamples(converter.facts(), inputs_.paths, "calibration");
    const Feed validation = validation_.empty()
                                ? calibration
                                : ReadSamples(converter.facts(), validation_, "validation");
    const Conversion conversion = converter.Convert(quantize_, calibration, validation);
    const std::string file = WithMark(conversion.model);
    destination.Write({{model_.path, file}});
    PrintNotes({"wrote " + model_.path});

    PreparedModel model = model_.Prepare();
    std::vector<OutputError> errors;
    if (validation.steps != 0) {
      errors = MeasureError(model, converter.facts(), validation, conversion.expected);
    }
    const std::vector<Finding> findings = RunChecklist(model, model_, limits_);
    Print(model, findings, errors, validation.steps);
    return Conclude(FailedTopics(findings));
  }

 private:
  // A framework takes long to load, so a misspelt name must not wait for it.
  std::vector<std::string> FilesToRead(const TrainedModel& source) const {
    std::vector<std::string> files = FilesNamed(inputs_);
    for (const std::string& argument : validation_) files.push_back(SplitKey(argument).path);
    files.insert(files.end(), {source.path, converter_.weights});
    for (const std::string& path : files) {
      if (path.empty() || access(path.c_str(), R_OK) == 0) continue;
      Fail("cannot read {}: {}.", path, std::strerror(errno));
    }
    return files;
  }

  void Note(const std::vector<std::string>& lines) {
    PrintNotes(lines);
    notes_.insert(notes_.end(), lines.begin(), lines.end());
  }

  Feed ReadSamples(const ModelFacts& model, const std::vector<std::string>& paths,
                   const char* purpose) {
    Feed all = {0, true, {}};
    if (paths.empty()) return all;
    InputOptions options = inputs_;
    options.paths = paths;
    Samples samples(model, options, true);
    const size_t count = std::min<size_t>(samples.size(), max_samples_);
    {
      ProgressBar progress(count);
      for (size_t i = 0; i < count; ++i) {
        // Data sets are often sorted by class, so their start alone would not be typical.
        const size_t index = i * samples.size() / count;
        const Feed feed = samples.Load(index);
        RequireFinite(model, feed, samples.FileOf(index));
        all.steps += feed.steps;
        all.bytes += feed.bytes;
        if (all.bytes.size() > kMaxBytes / 2) {
          Fail("the samples take more than the limit of {} bytes. Lower --max-samples.",
               Grouped(kMaxBytes / 2));
        }
        progress.Show(i + 1);
      }
    }
    Note(samples.NoteLines());
    Note({fmt::format("{}: took {} of {}", purpose, Grouped(count),
                      Counted(samples.size(), "sample"))});
    return all;
  }

  void Print(const PreparedModel& model, const std::vector<Finding>& findings,
             const std::vector<OutputError>& errors, size_t samples) const {
    JsonList list;
    std::vector<TextRow> rows = {{"", "largest", "RMS", "SNR", "same top class"}};
    for (const OutputError& error : errors) {
      rows.push_back({fmt::format("output {}", list.size()), fmt::format("{:.3g}", error.largest),
                      fmt::format("{:.3g}", error.root_mean_square),
                      fmt::format("{:.1f} dB", error.signal_to_noise_db),
                      error.same_top_class ? Percent(Ratio(*error.same_top_class, samples)) : ""});
      list.emplace_back(JsonObject{{"largest", error.largest},
                                   {"rms", error.root_mean_square},
                                   {"snr_db", error.signal_to_noise_db},
                                   {"same_top_class", error.same_top_class}});
    }
    if (model_.json) {
      PrintJson(model_.JsonHeader(model) + JsonObject{{"source", source_},
                                                      {"quantize", quantize_},
                                                      {"preparation", notes_},
                                                      {"inputs", PortsJson(model.facts().inputs)},
                                                      {"outputs", PortsJson(model.facts().outputs)},
                                                      {"checks", ChecklistJson(findings)},
                                                      {"passed", FailedTopics(findings).empty()},
                                                      {"samples", samples},
                                                      {"errors", list}});
      return;
    }
    PrintText(PortTable(model.facts()) + "\n" + ChecklistText(findings));
    if (errors.empty()) return;
    fmt::print("\nError against the float model, on {} for {}:\n{}", Counted(samples, "sample"),
               validation_.empty() ? "calibration" : "validation", TextTable("<>>>>", rows));
  }

  std::string source_;
  ModelOptions model_;  // Of the converted model.
  BoardLimits limits_;
  ConverterOptions converter_;
  InputOptions inputs_;
  std::string quantize_ = "int8";
  std::vector<std::string> validation_;
  std::vector<std::string> shapes_;
  std::vector<std::string> notes_;
  uint32_t max_samples_ = 500;
  bool force_ = false;
};

const Registration kConvert(Make<ConvertCommand>);

}  // namespace
}  // namespace midge::host
