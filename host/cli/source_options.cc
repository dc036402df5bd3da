#include "cli/source_options.h"

#include "compiler/emit.h"
#include "support/output_files.h"

namespace midge::host {

void SourceOptions::AddTo(Subcommand& command, const std::string& only_mode) {
  model.mode = only_mode;
  command.AddRule([this, &command, only_mode] {
    if (model.mode == only_mode) return;
    throw UsageError("midge " + command.name() + " has no other --mode than " + only_mode);
  });
  model.AddTo(command);
  command.Add("-o,--output-dir", &folder, "The folder to write").Path("DIR").Required();
  command
      .Add("--name", &chosen_name,
           "What the files and functions are called; by default the model's file name")
      .Check(FaultOfName);
  AddForceFlag(command, force);
  model.AddLoopLimit(command);
}

std::string SourceOptions::Name() const {
  return chosen_name.empty() ? NameForFile(model.path) : chosen_name;
}

void SourceOptions::Write(const std::map<std::string, std::string>& files) const {
  OutputFiles{{model.path}, force}.Write(InFolder(folder, files));
}

JsonObject SourceOptions::JsonHeader(const PreparedModel& prepared) const {
  return model.JsonHeader(prepared) + JsonObject{{"folder", folder}, {"name", Name()}};
}

}  // namespace midge::host
