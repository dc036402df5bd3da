#include "inputs/reader.h"

#include "formats/npy.h"
#include "formats/npz.h"
#include "formats/text_file.h"
#include "inputs/file_kind.h"
#include "support/failure.h"
#include "support/files.h"
#include "support/text.h"

namespace midge::host {
namespace {

// The converter turns an input named "audio" into "serving_default_audio:0".
std::string PlainName(std::string name) {
  constexpr std::string_view kPrefix = "serving_default_";
  if (StartsWith(name, kPrefix)) name.erase(0, kPrefix.size());
  return name.substr(0, name.rfind(':'));
}

std::string KeyFor(const NpzArchive& archive, const Request& request, bool is_shared) {
  if (archive.keys().size() == 1 && !is_shared) return archive.keys()[0];
  const std::string number = std::to_string(request.index);
  for (const std::string& key :
       {request.input.name, PlainName(request.input.name), "input_" + number, "arr_" + number}) {
    if (archive.Has(key)) return key;
  }
  archive.RefuseChoice("has no array that is named for " + request.Label());
}

Feed FeedFromArchive(std::string_view file, KeyedPath source, Request request, bool is_shared) {
  const NpzArchive archive(file, request.file);
  if (source.key.empty()) source.key = KeyFor(archive, request, is_shared);
  Array array = archive.Read(source.key);
  request.Note(fmt::format("read the array \"{}\"", Printable(source.key)));
  request.file += ":" + Printable(source.key);
  return FeedFromArray(std::move(array), request);
}

// Raw bytes may start with anything, so a file of just their size is not searched for a header.
FileKind KindOf(const std::string& path, std::string_view file, const PortFacts& input) {
  if (HasNpyMagic(file)) return FileKind::kNpy;
  const FileKind named = KindByName(path);
  return named != FileKind::kOther || file.size() == input.bytes ? named : KindByContent(file);
}

std::string StepsText(const Feed& feed) {
  return feed.is_sequence ? Counted(feed.steps, "step") : "no axis of steps";
}

Feed Interleaved(const std::vector<Feed>& parts, const ModelFacts& model) {
  if (parts.empty()) return {};
  Feed feed = {parts[0].steps, parts[0].is_sequence, {}};
  RequireRoomForOutputs(model, feed.steps);
  for (size_t step = 0; step < feed.steps; ++step) {
    for (size_t k = 0; k < parts.size(); ++k) {
      feed.bytes.append(parts[k].bytes, step * model.inputs[k].bytes, model.inputs[k].bytes);
    }
  }
  return feed;
}

}  // namespace

InputReader::InputReader(const ModelFacts& model, const InputOptions& options)
    : model_(model), options_(options) {
  if (!options.front_end.empty()) front_end_.emplace(options.front_end, model);
  sample_rates_.resize(inputs().size());
}

const std::vector<PortFacts>& InputReader::inputs() const {
  return (front_end_ ? front_end_->facts() : model_).inputs;
}

Request InputReader::RequestFor(const std::string& path, size_t index) {
  const size_t frames = front_end_ ? front_end_->frames_per_invoke() : 0;
  return {Printable(path), inputs()[index], index, frames, options_, notes_};
}

Feed InputReader::ReadOne(const std::string& argument, size_t index) {
  const KeyedPath source = SplitKey(argument);
  const Request request = RequestFor(source.path, index);
  const PortFacts& input = request.input;
  std::string file = ReadFile(source.path);
  switch (KindOf(source.path, file, input)) {
    case FileKind::kNpy:
      return FeedFromArray(DecodeNpy(file, request.file), request);
    case FileKind::kNpz:
      return FeedFromArchive(file, source, request, false);
    case FileKind::kPicture:
      return FeedFromPicture(file, request);
    case FileKind::kSound:
      return FeedFromSound(file, request, sample_rates_[index]);
    case FileKind::kTable: {
      const NumberTable table =
          ParseNumberTable(DecodeText(std::move(file), request.file), request.file, options_.table);
      classes_ = table.classes;
      return FeedFromTable(table, request);
    }
    case FileKind::kOther:
      break;
  }
  if (file.size() != input.bytes) {
    Fail(
        "{} is {}, so it takes {} raw bytes, but {} has {}. Nor is that a .npy, .npz, PNG, JPEG, "
        "BMP or WAV file, or named .csv. Save it as one of those.",
        request.Label(), TypeAndShape(input.dtype, input.shape), input.bytes, request.file,
        file.size());
  }
  return FeedFromArray({input.dtype, input.shape, std::move(file)}, request);
}

Feed InputReader::Read(std::vector<std::string> paths) {
  const size_t count = inputs().size();
  const bool one_archive = paths.size() == 1 && count > 1 && KindByName(paths[0]) == FileKind::kNpz;
  if (one_archive) paths.resize(count, paths[0]);
  if (paths.size() != count) {
    std::string list;
    for (size_t k = 0; k < count; ++k) {
      list += fmt::format("\n  {}: {}", RequestFor("", k).Label(),
                          TypeAndShape(inputs()[k].dtype, inputs()[k].shape));
    }
    Fail("the {} has {}, but --input names {}. Give one file for each input, in order.{}",
         front_end_ ? "front end" : "model", Counted(count, "input"), Counted(paths.size(), "file"),
         list);
  }

  const std::string archive = one_archive ? ReadFile(paths[0]) : "";
  std::vector<Feed> parts;
  for (size_t k = 0; k < count; ++k) {
    parts.push_back(one_archive ? FeedFromArchive(archive, {}, RequestFor(paths[k], k), true)
                                : ReadOne(paths[k], k));
    if (parts[k].steps != parts[0].steps || parts[k].is_sequence != parts[0].is_sequence) {
      Fail("all inputs must have the same steps, but {} has {} and {} has {}.", paths[0],
           StepsText(parts[0]), paths[k], StepsText(parts[k]));
    }
  }
  notes_.RequireAllUsed(options_);
  if (front_end_) {
    parts = front_end_->Run(Interleaved(parts, front_end_->facts()), Join(paths, " with "), notes_);
  }
  return Interleaved(parts, model_);
}

Feed ReadFeed(const ModelFacts& model, const std::vector<std::string>& paths) {
  const InputOptions options;
  return InputReader(model, options).Read(paths);
}

}  // namespace midge::host
