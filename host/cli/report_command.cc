#include <fmt/core.h>

#include "cli/input_options.h"
#include "cli/model_options.h"
#include "cli/printing.h"
#include "report/page.h"
#include "support/failure.h"
#include "support/output_files.h"
#include "support/text.h"

namespace midge::host {
namespace {

JsonObject ModeJson(const ModeFigures& mode) {
  return {{"arena_bytes", mode.facts().arena_bytes},
          {"model_bytes", mode.model->model_bytes()},
          {"code_bytes", mode.benchmark.code_bytes},
          {"stack_bytes", mode.benchmark.stack_bytes},
          {"invoke_cycles", mode.benchmark.invoke.cycles},
          {"invoke_instructions", mode.benchmark.invoke.instructions}};
}

class ReportCommand : public Subcommand {
 public:
  ReportCommand()
      : Subcommand("report", "Write a page that shows the graph, RAM, cycles, flash and stack",
                   "midge report model.tflite --target cortex-m4 -o report.html") {
    // The page shows both modes, so the compiler's options need no --mode.
    options_.mode = "compile";
    options_.AddTo(*this);
    Add("-o,--output", &path_, "The HTML file to write").Path("FILE").ShowDefault();
    AddInputOptions(*this, inputs_);
    options_.AddInvokeOptions(*this);
    AddForceFlag(*this, force_);
  }

  Outcome Run() override {
    OutputFiles destination = {FilesNamed(inputs_), force_};
    destination.inputs.push_back(options_.path);
    destination.RequireReplaceable(path_);

    if (!Given("--mode")) options_.mode = "interpret";
    ModelOptions each = options_;
    each.mode = "interpret";
    PreparedModel interpreted = each.Prepare();
    if (interpreted.facts().nodes.size() > kMostReportedNodes) {
      Fail("{} has {} nodes, and a page shows at most {}. Use `midge plan` and `midge bench`.",
           options_.path, Grouped(interpreted.facts().nodes.size()), Grouped(kMostReportedNodes));
    }
    each.mode = "compile";
    PreparedModel compiled(options_.path, interpreted.file(), each.ToSetUpOptions());

    const Figures figures =
        MeasureBothModes(options_.platform(), options_.ToDeviceOptions(), interpreted, compiled,
                         ReadFirstStep(interpreted.facts(), inputs_));
    const std::string page = ReportPage(figures);
    destination.Write({{path_, page}});

    if (options_.json) {
      PrintJson(options_.JsonHeader(options_.compiled() ? compiled : interpreted) +
                JsonObject{{"path", path_},
                           {"interpret", ModeJson(figures.modes[0])},
                           {"compile", ModeJson(figures.modes[1])}});
    } else {
      PrintText(fmt::format("Wrote {}. Open it in a browser.\n", Printable(path_)));
    }
    return Outcome::kDone;
  }

 private:
  ModelOptions options_;
  InputOptions inputs_;
  std::string path_ = "report.html";
  bool force_ = false;
};

const Registration kReport(Make<ReportCommand>);

}  // namespace
}  // namespace midge::host
