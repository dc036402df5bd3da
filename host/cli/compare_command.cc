#include <fmt/core.h>

#include <cmath>

#include "analysis/model_file.h"
#include "cli/comparison_report.h"
#include "cli/input_options.h"
#include "cli/model_options.h"
#include "cli/printing.h"
#include "cli/trace_report.h"
#include "compare/shared_feed.h"

namespace midge::host {
namespace {

TextRow SideRow(const char* side, const ModelOptions& options) {
  return {side, options.path,
          fmt::format("{} on {} {}", options.compiled() ? "compiled" : "interpreted",
                      options.target, options.compiler_flags)};
}

class CompareCommand : public Subcommand {
 public:
  CompareCommand()
      : Subcommand("compare", "Find the first layer at which two runs differ",
                   "midge compare float.tflite int8.tflite --input picture.npy\n"
                   "midge compare model.tflite --with-target cortex-m4 --with-mode compile\n"
                   "midge compare model.tflite --trace serial.log --input picture.npy") {
    first_.AddTo(*this);
    Add("OTHER", &other_path_, "The second model; by default MODEL again").Path("");
    Add("--with-target", &other_target_, "The second run's core; by default --target's")
        .OneOf(PlatformNames());
    Add("--with-mode", &other_mode_, "The second run's mode; by default --mode's")
        .OneOf({"interpret", "compile"});
    Add("--with-cflags", &other_flags_, "The second run's flags; by default --cflags's");
    Add("--trace", &trace_path_, "A log of what midge_trace printed on a device").Path("LOG");
    Add("--invoke", &first_invoke_, "The log's invoke to start at, from 0").ValueName("N");
    Add("--tolerance", &tolerance_, "The relative error that still agrees, such as 0.05");
    AddInputOptions(*this, inputs_);
    first_.AddInvokeOptions(*this);
    AddRule([this] { CheckUsage(); });
  }

  Outcome Run() override {
    const bool agree = trace_path_.empty() ? CompareRuns() : CompareWithTrace();
    return agree ? Outcome::kDone : Outcome::kFailed;
  }

 private:
  bool CompareWithTrace() const {
    SetUpOptions set_up = first_.ToSetUpOptions();
    set_up.checked = true;
    PreparedModel model(first_.path, ReadModel(first_.path), set_up);
    const TraceComparison comparison = CompareTrace(
        model, ReadInputs(model.facts(), inputs_),
        {trace_path_, Given("--invoke") ? std::optional<size_t>(first_invoke_) : std::nullopt,
         Given("--tolerance") ? tolerance_ : kFloatTolerance});
    if (first_.json) {
      PrintJson(first_.JsonHeader(model) + JsonObject{{"trace", trace_path_}} +
                TraceJson(comparison));
    } else {
      PrintText(TraceText(comparison));
    }
    return comparison.Agrees();
  }

  bool CompareRuns() const {
    const ModelOptions second = SecondOptions();
    PreparedModel a = first_.Prepare();
    // A pipe can be read only once.
    PreparedModel b = other_path_.empty()
                          ? PreparedModel(a.name(), a.file(), second.ToSetUpOptions())
                          : second.Prepare();
    const auto [a_feed, b_feed] = SharedFeed(
        a, b, inputs_.paths, [&](const ModelFacts& model, std::vector<std::string> paths) {
          InputOptions options = inputs_;
          options.paths = std::move(paths);
          return ReadInputs(model, options);
        });
    if (inputs_.paths.empty() && !other_path_.empty()) {
      PrintNotes({"The input is made up. Give real data with --input to see real errors."});
    }

    const Comparison comparison =
        Compare({a, first_.platform(), first_.ToDeviceOptions()}, a_feed,
                {b, second.platform(), second.ToDeviceOptions()}, b_feed,
                Given("--tolerance") ? std::optional(tolerance_) : std::nullopt);
    if (first_.json) {
      PrintJson(first_.JsonHeader(a) +
                JsonObject{{"second", second.JsonHeader(b)}, {"steps", a_feed.steps}} +
                ComparisonJson(comparison));
    } else {
      PrintText(TextTable("<<<", {SideRow("first", first_), SideRow("second", second)}) + "\n" +
                ComparisonText(comparison));
    }
    return comparison.Agrees();
  }

  ModelOptions SecondOptions() const {
    ModelOptions second = first_;
    if (!other_path_.empty()) second.path = other_path_;
    if (!other_target_.empty()) second.target = other_target_;
    if (!other_mode_.empty()) second.mode = other_mode_;
    if (Given("--with-cflags") || !second.platform().emulated())
      second.compiler_flags = other_flags_;
    return second;
  }

  void CheckUsage() const {
    const ModelOptions second = SecondOptions();
    if (!(tolerance_ >= 0) || std::isinf(tolerance_)) {
      throw UsageError("--tolerance takes a number from 0 up, such as 0.05 for 5%");
    }
    if (!trace_path_.empty()) {
      for (const std::string name :
           {"OTHER", "--with-target", "--with-mode", "--with-cflags", "--cflags"}) {
        if (Given(name))
          throw UsageError("--trace is held against the host, so it does not go with " + name);
      }
      return;
    }
    if (Given("--invoke")) throw UsageError("--invoke needs --trace");
    if (!other_flags_.empty() && !second.platform().emulated()) {
      throw UsageError("--with-cflags needs an emulated --with-target, such as cortex-m4");
    }
    if (other_path_.empty() && SideRow("", first_) == SideRow("", second)) {
      throw UsageError(
          "both runs would be the same. Give a second model, --with-target, --with-mode, "
          "--with-cflags or --trace");
    }
  }

  ModelOptions first_;
  std::string other_path_, other_target_, other_mode_, other_flags_, trace_path_;
  uint32_t first_invoke_ = 0;
  double tolerance_ = 0;
  InputOptions inputs_;
};

const Registration kCompare(Make<CompareCommand>);

}  // namespace
}  // namespace midge::host
