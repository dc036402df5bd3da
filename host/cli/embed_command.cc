#include <fmt/core.h>

#include "analysis/model_file.h"
#include "cli/printing.h"
#include "cli/source_options.h"
#include "embed/emit_embedded.h"
#include "support/text.h"

namespace midge::host {
namespace {

class EmbedCommand : public Subcommand {
 public:
  EmbedCommand()
      : Subcommand("embed", "Write a model as a C array, with its resolver and arena size",
                   "midge embed kws.tflite --target cortex-m4 -o firmware") {
    options_.AddTo(*this, "interpret");
    AddRule([this] {
      if (!options_.model.checked) return;
      throw UsageError(
          "embed has no --checked. Pass NAME_config() to midge_setup_checked, with the arena that "
          "midge plan gives for it");
    });
  }

  Outcome Run() override {
    const ModelOptions& options = options_.model;
    SetUpOptions set_up = options.ToSetUpOptions();
    set_up.stand_in_for_custom = true;
    const PreparedModel model(options.path, ReadModel(options.path), set_up);
    const std::string name = options_.Name();
    const EmbeddedModel embedded = EmitEmbedded(name, options.target, model);
    options_.Write(embedded.files);

    std::vector<std::string> user_functions;
    for (const UserFunction& each : embedded.custom_operators)
      user_functions.push_back(each.symbol);
    if (options.json) {
      PrintJson(options.JsonHeader(model.model_bytes(), embedded.arena_bytes) +
                JsonObject{{"folder", options_.folder},
                           {"name", name},
                           {"user_functions", user_functions}});
      return Outcome::kDone;
    }
    PrintText(fmt::format("Wrote {0}.h and {0}.cc for {1} to {2}.\n\n", name, options.target,
                          Printable(options_.folder)) +
              TextTable("<><", {{"arena", Grouped(embedded.arena_bytes), "bytes"},
                                {"model", Grouped(model.model_bytes()), "bytes"}}));
    for (const std::string& function : user_functions) {
      PrintText(
          fmt::format("\nA custom operator needs you to define {}(), which the header declares.\n"
                      "Add the scratch and the state that it reserves to the arena.\n",
                      function));
    }
    if (!Given("--target")) {
      PrintText("\nThe arena's size differs between cores. For a board, give its --target.\n");
    }
    return Outcome::kDone;
  }

 private:
  SourceOptions options_;
};

const Registration kEmbed(Make<EmbedCommand>);

}  // namespace
}  // namespace midge::host
