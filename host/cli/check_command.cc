#include <fmt/core.h>

#include "cli/model_options.h"
#include "cli/printing.h"
#include "support/text.h"

namespace midge::host {
namespace {

class CheckCommand : public Subcommand {
 public:
  CheckCommand()
      : Subcommand("check", "Say whether a model will run, and what to link for it",
                   "midge check model.tflite --target cortex-m4") {
    options_.AddTo(*this);
  }

  Outcome Run() override {
    const PreparedModel model = options_.Prepare();
    const ModelFacts& facts = model.facts();
    std::vector<std::string> resolver;
    for (const ListedForm& form : facts.forms) resolver.emplace_back(form.name);
    if (options_.json) {
      PrintJson(options_.JsonHeader(model) + JsonObject{{"inputs", PortsJson(facts.inputs)},
                                                        {"outputs", PortsJson(facts.outputs)},
                                                        {"resolver", resolver}});
      return Outcome::kDone;
    }
    fmt::print("{} runs on {} in an arena of {} bytes.\n\n{}", Printable(options_.path),
               options_.target, Grouped(facts.arena_bytes), PortTable(facts));
    if (!resolver.empty()) {
      fmt::print("\nconstexpr const midge::Operator* kOperators[] = {{\n    midge::op::{},\n}};\n",
                 Join(resolver, ",\n    midge::op::"));
    }
    return Outcome::kDone;
  }

 private:
  ModelOptions options_;
};

const Registration kCheck(Make<CheckCommand>);

}  // namespace
}  // namespace midge::host
