#include <optional>

#include "cli/input_options.h"
#include "cli/model_options.h"
#include "cli/predictions.h"
#include "cli/printing.h"
#include "cli/progress_bar.h"
#include "inputs/file_kind.h"
#include "run/device_run.h"
#include "run/on_host.h"
#include "support/output_files.h"

namespace midge::host {
namespace {

// Enough that linking the firmware and starting the emulator cost little beside them.
constexpr size_t kSamplesPerEmulation = 64;

class RunCommand : public Subcommand {
 public:
  RunCommand()
      : Subcommand("run", "Run a model on files or a folder of them",
                   "midge run model.tflite --input input.npy -o out --target cortex-m4\n"
                   "midge run model.tflite --input photos --resize crop --labels labels.txt\n"
                   "midge run words.tflite --input yes.wav --preprocess features.tflite "
                   "--labels silence,unknown,yes,no") {
    options_.AddTo(*this);
    Add("-o,--output-dir", &folder_, "The folder for output_K.npy").Path("DIR");
    AddInputOptions(*this, inputs_);
    Add("--labels", &labels_, "Print the top classes: a file of their names, or a list")
        .Path("FILE|a,b,c");
    Add("--top", &top_, "How many classes to print; by default 5 of one result, and 1 of many")
        .Range(1, INT32_MAX);
    Add("--truth", &truth_, "Print the accuracy, by a CSV, .npy or .npz file of the right classes")
        .Path("FILE");
    Add("--reset", &reset_, "Reset the model's state before each step of a sequence");
    options_.AddInvokeOptions(*this);
    AddForceFlag(*this, force_);
    AddRule([this] {
      if (folder_.empty() && !Classifies()) {
        throw UsageError("--output-dir is required, unless --labels, --top or --truth is given");
      }
    });
  }

  Outcome Run() override {
    PreparedModel model = options_.Prepare();
    const ModelFacts& facts = model.facts();
    std::vector<std::string> paths;
    if (!folder_.empty()) paths = OutputPaths(facts, folder_);
    std::vector<std::string> other_files = paths;
    other_files.insert(other_files.end(), {labels_, SplitKey(truth_).path});
    Samples samples(facts, inputs_, reset_ || HasTruth(), other_files);
    const OutputFiles destination = Destination(samples);
    for (const std::string& path : paths) destination.RequireReplaceable(path);

    std::optional<Labels> labels;
    std::optional<Predictions> predictions;
    if (Classifies()) {
      labels.emplace(labels_, facts);
      const size_t top = top_ != 0 ? top_ : samples.is_sequence() ? 1 : 5;
      predictions.emplace(*labels, samples, FindTruth(samples, *labels, truth_), top);
    }

    Feed all = {0, samples.is_sequence(), {}};
    const std::string outputs = RunAll(model, samples, predictions, all.steps);
    PrintNotes(samples.NoteLines());
    if (!folder_.empty()) WriteOutputs(facts, all, outputs, folder_, destination);
    Print(model, samples, predictions, all, paths);
    return Outcome::kDone;
  }

 private:
  bool HasTruth() const { return !truth_.empty() || !inputs_.table.class_column.empty(); }
  bool Classifies() const { return HasTruth() || !labels_.empty() || top_ != 0; }

  OutputFiles Destination(const Samples& samples) const {
    std::vector<std::string> read = FilesNamed(inputs_);
    read.insert(read.end(), {options_.path, labels_, SplitKey(truth_).path});
    read.insert(read.end(), samples.files().begin(), samples.files().end());
    return {read, force_};
  }

  // Returns the outputs of all samples, and counts their steps.
  std::string RunAll(PreparedModel& model, Samples& samples,
                     std::optional<Predictions>& predictions, size_t& steps) {
    const Platform& platform = options_.platform();
    if (!platform.emulated()) model.UseSimdKernels();
    const size_t batch = platform.emulated() ? kSamplesPerEmulation : 1;
    ProgressBar progress(samples.size());
    std::string outputs;
    for (size_t first = 0; first < samples.size(); first += batch) {
      std::vector<Feed> feeds;
      for (size_t i = first; i < std::min(first + batch, samples.size()); ++i) {
        steps += feeds.emplace_back(samples.Load(i)).steps;
      }
      RequireRoomForOutputs(model.facts(), steps);
      if (first != 0) model.Require(midge_reset(model.interpreter()));
      const std::vector<std::string> results =
          platform.emulated() ? RunEachOnDevice(platform, options_.ToDeviceOptions(), model, feeds)
                              : std::vector{RunOnHost(model, feeds[0])};
      for (size_t i = 0; i < feeds.size(); ++i) {
        if (predictions) predictions->Add(first + i, feeds[i].steps, results[i]);
        outputs += results[i];
      }
      progress.Show(first + feeds.size());
    }
    return outputs;
  }

  void Print(const PreparedModel& model, const Samples& samples,
             const std::optional<Predictions>& predictions, const Feed& all,
             const std::vector<std::string>& paths) const {
    JsonList outputs;
    std::vector<TextRow> rows;
    for (size_t k = 0; k < model.facts().outputs.size(); ++k) {
      const PortFacts& output = model.facts().outputs[k];
      outputs.emplace_back(PortJson(output) +
                           JsonObject{{"path", paths.empty() ? Json() : Json(paths[k])}});
      if (paths.empty()) continue;
      rows.push_back(
          {paths[k], TypeAndShape(output.dtype, OutputShape(output, all)), Quantization(output)});
    }
    if (options_.json) {
      const JsonObject results = {{"steps", all.steps},
                                  {"outputs", outputs},
                                  {"files", samples.files()},
                                  {"preparation", samples.NoteLines()}};
      PrintJson(options_.JsonHeader(model) + results +
                (predictions ? predictions->ToJson() : JsonObject()));
      return;
    }
    PrintText(TextTable("<<<", rows));
    if (predictions) PrintText((rows.empty() ? "" : "\n") + predictions->Text());
  }

  ModelOptions options_;
  InputOptions inputs_;
  std::string folder_;
  std::string labels_;
  std::string truth_;
  uint32_t top_ = 0;
  bool reset_ = false;
  bool force_ = false;
};

const Registration kRun(Make<RunCommand>);

}  // namespace
}  // namespace midge::host
