#include <optional>

#include "analysis/model_file.h"
#include "analysis/stored_nodes.h"
#include "cli/model_listing.h"
#include "cli/model_options.h"
#include "cli/printing.h"
#include "support/failure.h"

namespace midge::host {
namespace {

class InspectCommand : public Subcommand {
 public:
  InspectCommand()
      : Subcommand("inspect", "List a model's metadata, layers and tensors",
                   "midge inspect model.tflite --tensors") {
    options_.accept_custom = true;
    options_.AddTo(*this);
    Add("--tensors", &with_tensors_, "List every tensor, not only the inputs and outputs");
  }

  Outcome Run() override {
    const AlignedBytes file(ReadModel(options_.path));
    std::optional<PreparedModel> model;
    try {
      model.emplace(options_.path, file.view(), options_.ToSetUpOptions());
    } catch (const Failure& failure) {
      // What a model holds matters most when it does not run.
      if (HasModelIdentifier(file.view()) && IsListable(ModelIn(file.view()))) {
        Print(
            file.view(), nullptr,
            options_.JsonHeader(file.size(), std::nullopt) + JsonObject{{"error", failure.what()}});
      }
      throw;
    }
    if (!IsListable(ModelIn(file.view()))) {
      Fail(
          "{}: it runs, but a subgraph that is never called is damaged, or its names and lists "
          "pass the limit of 64 MiB. `midge check` and `midge plan` still take it.",
          options_.path);
    }
    Print(file.view(), &model->facts(), options_.JsonHeader(*model));
    return Outcome::kDone;
  }

 private:
  void Print(std::string_view file, const ModelFacts* facts, const JsonObject& header) const {
    if (options_.json) {
      PrintJson(header + ListingJson(file, facts));
    } else {
      PrintText(ListingText(file, facts, with_tensors_));
    }
  }

  ModelOptions options_;
  bool with_tensors_ = false;
};

const Registration kInspect(Make<InspectCommand>);

}  // namespace
}  // namespace midge::host
