#include "cli/model_options.h"
#include "cli/printing.h"
#include "run/device_run.h"
#include "run/feed.h"
#include "run/on_host.h"
#include "support/output_files.h"

namespace midge::host {
namespace {

class RunCommand : public Subcommand {
 public:
  RunCommand()
      : Subcommand("run", "Run a model, and write its outputs as .npy files",
                   "midge run model.tflite --input picture.npy -o out --target cortex-m4") {
    options_.AddTo(*this);
    Add("-o,--output-dir", &folder_, "The folder for output_K.npy").Path("DIR").Required();
    Add("--input", &inputs_, "A .npy or raw file for each input, in order").ValueName("FILE");
    options_.AddInvokeOptions(*this);
    AddForceFlag(*this, force_);
  }

  Outcome Run() override {
    const Platform& platform = options_.platform();
    PreparedModel model = options_.Prepare();
    const Feed feed = ReadFeed(model.facts(), inputs_);
    OutputFiles destination = {inputs_, force_};
    destination.inputs.push_back(options_.path);
    const std::vector<std::string> paths = OutputPaths(model.facts(), folder_);
    for (const std::string& path : paths) destination.RequireReplaceable(path);

    if (!platform.emulated()) model.UseSimdKernels();
    const std::string outputs = platform.emulated()
                                    ? RunOnDevice(platform, options_.ToDeviceOptions(), model, feed)
                                    : RunOnHost(model, feed);
    WriteOutputs(model.facts(), feed, outputs, folder_, destination);
    Print(model, feed, paths);
    return Outcome::kDone;
  }

 private:
  void Print(const PreparedModel& model, const Feed& feed,
             const std::vector<std::string>& paths) const {
    JsonList outputs;
    std::vector<TextRow> rows;
    for (size_t k = 0; k < paths.size(); ++k) {
      const PortFacts& output = model.facts().outputs[k];
      outputs.emplace_back(PortJson(output) + JsonObject{{"path", paths[k]}});
      rows.push_back(
          {paths[k], TypeAndShape(output.dtype, OutputShape(output, feed)), Quantization(output)});
    }
    if (options_.json) {
      PrintJson(options_.JsonHeader(model) +
                JsonObject{{"steps", feed.steps}, {"outputs", outputs}});
    } else {
      PrintText(TextTable("<<<", rows));
    }
  }

  ModelOptions options_;
  std::vector<std::string> inputs_;
  std::string folder_;
  bool force_ = false;
};

const Registration kRun(Make<RunCommand>);

}  // namespace
}  // namespace midge::host
