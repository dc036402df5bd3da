#include "inputs/samples.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "inputs/file_kind.h"
#include "support/failure.h"
#include "support/files.h"
#include "support/text.h"

namespace midge::host {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxDepth = 16;
constexpr size_t kMaxFiles = 1'000'000;

using FilesByKind = std::map<FileKind, std::vector<std::string>>;

bool IsAmong(const fs::path& path, const std::vector<std::string>& files) {
  return std::any_of(files.begin(), files.end(), [&](const std::string& file) {
    return EndsWith(file, path.filename().native()) && SameFile(path, file);
  });
}

FilesByKind FindFiles(const std::string& folder, const std::vector<std::string>& left_out) {
  FilesByKind found;
  size_t count = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator
           entry(folder, fs::directory_options::follow_directory_symlink, error),
       end;
       !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (StartsWith(name, ".") || name == "__MACOSX") {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory() && !IsAmong(entry->path(), left_out)) {
      found[KindByName(name)].push_back(entry->path());
    }
    if (entry.depth() > kMaxDepth || ++count > kMaxFiles) {
      Fail("{} goes past the limits of {} levels of folders and {} files. Give a part of it.",
           folder, kMaxDepth, Grouped(kMaxFiles));
    }
  }
  if (error) Fail("cannot read all of the folder {}: {}.", folder, error.message());
  return found;
}

bool IsMedia(const std::string& path) {
  return KindByName(path) == FileKind::kPicture || KindByName(path) == FileKind::kSound;
}

}  // namespace

Samples::Samples(const ModelFacts& model, const InputOptions& options, bool each_step_alone,
                 const std::vector<std::string>& other_files)
    : reader_(model, options), all_paths_(Join(options.paths, " ")) {
  const std::vector<std::string>& paths = options.paths;
  std::error_code error;
  if (paths.size() == 1 && fs::is_directory(paths[0], error)) {
    folder_ = paths[0];
    ListFolder(other_files);
  } else if (paths.size() > 1 && reader_.inputs().size() == 1 &&
             std::all_of(paths.begin(), paths.end(), IsMedia)) {
    files_ = paths;
  } else {
    whole_ = reader_.Read(paths);
    splits_steps_ = each_step_alone && whole_.is_sequence;
  }
  if (!files_.empty() && !options.table.class_column.empty()) {
    Fail("--class-column takes one CSV file, not a folder. Give the classes with --truth.");
  }
}

// A data set's folder also holds its README and its list of classes, so one kind of file counts.
void Samples::ListFolder(const std::vector<std::string>& other_files) {
  FilesByKind found = FindFiles(folder_, other_files);
  for (const auto& [kind, files] : found) files_passed_over_ += files.size();
  found.erase(FileKind::kOther);
  const bool has_pictures = found.count(FileKind::kPicture),
             has_sound = found.count(FileKind::kSound);
  if (has_pictures || has_sound) found.erase(FileKind::kTable);
  if (has_pictures && has_sound && !reader_.inputs().empty()) {
    found.erase(HasPictureShape(reader_.inputs()[0]) ? FileKind::kSound : FileKind::kPicture);
  }
  for (auto& [kind, files] : found) {
    if (files.size() > files_.size()) files_ = std::move(files);
  }
  if (files_.empty()) {
    Fail("the folder {} holds no .png, .jpg, .bmp, .wav, .csv, .npy or .npz file.", folder_);
  }
  files_passed_over_ -= files_.size();
  std::sort(files_.begin(), files_.end());
}

Feed Samples::Load(size_t index) {
  if (!files_.empty()) return reader_.Read({files_[index]});
  if (!splits_steps_) return whole_;
  const size_t bytes = whole_.bytes.size() / whole_.steps;
  return {1, false, whole_.bytes.substr(index * bytes, bytes)};
}

const std::string& Samples::FileOf(size_t index) const {
  return files_.empty() ? all_paths_ : files_[index];
}

std::vector<std::string> Samples::NoteLines() const {
  std::vector<std::string> lines = reader_.notes().Lines(std::max<size_t>(files_.size(), 1));
  if (files_passed_over_ != 0) {
    lines.push_back(
        fmt::format("passed over {} of other kinds", Counted(files_passed_over_, "file")));
  }
  return lines;
}

}  // namespace midge::host
