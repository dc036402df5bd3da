// The options of the commands that write a model as firmware sources.
#pragma once

#include <map>
#include <string>

#include "cli/model_options.h"

namespace midge::host {

struct SourceOptions {
  // `only_mode` is the one --mode that the command has.
  void AddTo(Subcommand& command, const std::string& only_mode);

  std::string Name() const;
  // The contents, by their path in the folder.
  void Write(const std::map<std::string, std::string>& files) const;
  JsonObject JsonHeader(const PreparedModel& prepared) const;

  ModelOptions model;
  std::string folder;
  std::string chosen_name;
  bool force = false;
};

}  // namespace midge::host
