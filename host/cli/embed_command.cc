#include <fmt/core.h>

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
    const PreparedModel model = options.Prepare();
    const std::string name = options_.Name();
    options_.Write(EmitEmbedded(name, options.target, model));
    if (options.json) {
      PrintJson(options_.JsonHeader(model));
      return Outcome::kDone;
    }
    fmt::print("Wrote {0}.h and {0}.cc for {1} to {2}.\n\n{3}", name, options.target,
               Printable(options_.folder),
               TextTable("<><", {{"arena", Grouped(model.facts().arena_bytes), "bytes"},
                                 {"model", Grouped(model.model_bytes()), "bytes"}}));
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
