#include "cli/input_options.h"

#include <fmt/core.h>

#include <algorithm>

#include "formats/numbers.h"
#include "formats/text_file.h"
#include "inputs/file_kind.h"
#include "inputs/reader.h"
#include "inputs/scaling.h"
#include "support/text.h"

namespace midge::host {
namespace {

std::string Expected(std::string_view what, const std::string& found) {
  return fmt::format("expected {}, but found {}", what, Printable(found));
}

std::string FaultOfScale(const std::string& text) {
  const auto ends = ParseRealList(text);
  if (text == "raw" || (ends && ends->size() == 2 && ends->front() != ends->back())) return "";
  return Expected("two different numbers, such as 0,1 or -1,1, or the word raw", text);
}

std::string FaultOfMean(const std::string& text) {
  return ParseRealList(text) ? "" : Expected("numbers such as 0.5 or 0.485,0.456,0.406", text);
}

std::string FaultOfDeviation(const std::string& text) {
  const auto numbers = ParseRealList(text);
  if (numbers && std::count(numbers->begin(), numbers->end(), 0) == 0) return "";
  return Expected("numbers other than zero, such as 255 or 0.229,0.224,0.225", text);
}

std::string FaultOfHop(const std::string& text) {
  const double hop = EndsWith(text, "ms") ? ParseReal(text.substr(0, text.size() - 2)).value_or(0)
                                          : static_cast<double>(ParseCount(text).value_or(0));
  return hop > 0 && hop <= 1e9 ? "" : Expected("a count such as 320, or a time such as 20ms", text);
}

void AddPictureAndScaleOptions(Subcommand& command, InputOptions& options) {
  command.Add("--resize", &options.resize, "How a picture of another size is made to fit")
      .OneOf({"stretch", "crop", "pad"});
  command.Add("--bgr", &options.bgr, "Put a picture's blue channel first");
  command
      .Add("--scale", &options.scale,
           "The values of black and white, or of full scale in sound; raw stores the file's own")
      .ValueName("LOW,HIGH|raw")
      .Check(FaultOfScale);
  command.Add("--mean", &options.mean, "Then subtract this: one number, or one per channel")
      .ValueName("LIST")
      .Check(FaultOfMean);
  command.Add("--std", &options.deviation, "Then divide by this")
      .ValueName("LIST")
      .Check(FaultOfDeviation);
  command.AddRule([&options] {
    if (options.scale == "raw" && !(options.mean.empty() && options.deviation.empty())) {
      throw UsageError("--scale raw does not go with --mean or --std");
    }
  });
}

void AddTableOptions(Subcommand& command, TableOptions& table) {
  command.Add("--columns", &table.columns, "A CSV's columns to use: headings, numbers or ranges")
      .ValueName("x,y,4-6");
  command.Add("--class-column", &table.class_column, "The column that holds each row's class")
      .Path("COLUMN");
  command.Add("--decimal", &table.decimal_mark, "The decimal mark, if a CSV does not show it")
      .OneOf({"point", "comma"});
  command.Add("--skip-lines", &table.skipped_lines, "Lines to pass over at the start of a CSV")
      .Range(0, INT32_MAX);
  command.AddRule([&table] {
    table.columns = Split(Join(table.columns, ","), ",");
    for (std::string& column : table.columns) column = std::string(Trimmed(column));
  });
}

}  // namespace

void AddInputOptions(Subcommand& command, InputOptions& options) {
  command
      .Add("--input", &options.paths,
           "For each input in order, a picture or a WAV, CSV, .npy, .npz or raw file")
      .Path("FILE");
  const size_t first = command.options().size();
  AddPreparationOptions(command, options);
  command.AddRule([&command, &options, first, end = command.options().size()] {
    for (size_t i = first; i < end && options.paths.empty(); ++i) {
      const Option& option = command.options()[i];
      if (option.given) throw UsageError(option.names + " needs --input");
    }
  });
}

void AddPreparationOptions(Subcommand& command, InputOptions& options) {
  AddPictureAndScaleOptions(command, options);
  command.Add("--sample-rate", &options.sample_rate, "Resample sound to this rate")
      .ValueName("HZ")
      .Range(1, 10'000'000);
  command
      .Add("--length", &options.length,
           "Cut or pad sound or rows to one invoke, or stream all of it through several")
      .OneOf({"fit", "stream"});
  command
      .Add("--hop", &options.hop,
           "Samples or rows from one window to the next; for --preprocess, 20ms by default")
      .ValueName("N|Nms")
      .Check(FaultOfHop);
  AddTableOptions(command, options.table);
  command.Add("--preprocess", &options.front_end, "A model that turns the files into the inputs")
      .Path("MODEL");
}

Feed ReadInputs(const ModelFacts& model, const InputOptions& options) {
  InputReader reader(model, options);
  Feed feed = reader.Read(options.paths);
  PrintNotes(reader.notes().Lines(1));
  return feed;
}

std::string ReadFirstStep(const ModelFacts& model, const InputOptions& options) {
  if (options.paths.empty()) return "";
  return ReadInputs(model, options).bytes.substr(0, TotalBytes(model.inputs));
}

void PrintNotes(const std::vector<std::string>& lines) {
  for (const std::string& line : lines) fmt::print(stderr, "{}\n", Printable(line));
}

std::vector<std::string> FilesNamed(const InputOptions& options) {
  std::vector<std::string> files = {options.front_end};
  for (const std::string& argument : options.paths) files.push_back(SplitKey(argument).path);
  return files;
}

}  // namespace midge::host
