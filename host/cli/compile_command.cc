#include <fmt/core.h>

#include "analysis/model_file.h"
#include "cli/printing.h"
#include "cli/region_options.h"
#include "cli/source_options.h"
#include "compiler/emit.h"
#include "support/text.h"

namespace midge::host {
namespace {

class CompileCommand : public Subcommand {
 public:
  CompileCommand()
      : Subcommand("compile", "Write a model as stand-alone C++ sources with a C header",
                   "midge compile kws.tflite --target cortex-m4 -o firmware/kws") {
    options_.model.accept_custom = true;
    options_.AddTo(*this, "compile");
    Add("--tflm-api", &tflm_api_,
        "Also write NAME_model_data.h, for code that uses tflite::MicroInterpreter");
    regions_.AddTo(*this);
  }

  Outcome Run() override {
    SetUpOptions set_up = options_.model.ToSetUpOptions();
    set_up.compile.value().regions = regions_.Sizes();
    const PreparedModel model(options_.model.path, ReadModel(options_.model.path), set_up);
    const RegionNeeds needs = regions_.given() ? regions_.NeedsOf(model) : RegionNeeds{};
    const CompiledSource source = {options_.Name(), options_.model.target, *model.image(),
                                   model.facts()};
    Files files = EmitFolder(source, SourceTree::Embedded());
    if (tflm_api_) files.merge(EmitTflmApi(source, model.file()));
    options_.Write(files);

    std::vector<std::string> user_functions;
    for (const auto& [kernel, function] : UserFunctionsOf(source)) {
      user_functions.push_back(function.symbol);
    }
    if (options_.model.json) {
      PrintJson(options_.JsonHeader(model) +
                (regions_.given() ? RegionsJson(needs) : JsonObject{}) +
                JsonObject{{"user_functions", user_functions}});
    } else {
      PrintText(Text(model, needs, source.name, user_functions));
    }
    return Outcome::kDone;
  }

 private:
  std::string Text(const PreparedModel& model, const RegionNeeds& needs, const std::string& name,
                   const std::vector<std::string>& user_functions) const {
    std::string text = fmt::format("Wrote {}.h and its sources for {} to {}.\n\n", name,
                                   options_.model.target, Printable(options_.folder));
    const TextRow weights = {"weights", Grouped(model.model_bytes()), "bytes"};
    text +=
        regions_.given()
            ? RegionsText(needs) + TextTable("<><", {weights})
            : TextTable("<><", {{"arena", Grouped(model.facts().arena_bytes), "bytes"}, weights});
    for (const std::string& function : user_functions) {
      text += fmt::format(
          "\nA custom operator needs you to define {}(), which the header declares.\n", function);
    }
    return text;
  }

  SourceOptions options_;
  RegionOptions regions_;
  bool tflm_api_ = false;
};

const Registration kCompile(Make<CompileCommand>);

}  // namespace
}  // namespace midge::host
