// The options that turn files into a model's inputs, for every command that takes some.
#pragma once

#include <string>
#include <vector>

#include "cli/subcommand.h"
#include "inputs/options.h"
#include "run/feed.h"

namespace midge::host {

// --input, and AddPreparationOptions's.
void AddInputOptions(Subcommand& command, InputOptions& options);
// --resize, --scale, --preprocess and the rest.
void AddPreparationOptions(Subcommand& command, InputOptions& options);

// Reads one sample, and prints what was done to it.
Feed ReadInputs(const ModelFacts& model, const InputOptions& options);

// The first step of --input, for a command that measures one invoke. Empty for a made-up one.
std::string ReadFirstStep(const ModelFacts& model, const InputOptions& options);

// To standard error.
void PrintNotes(const std::vector<std::string>& lines);

// The files that the options name, which no output may replace.
std::vector<std::string> FilesNamed(const InputOptions& options);

}  // namespace midge::host
