#include "convert/framework.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>
#include <vector>

#include "formats/text_file.h"
#include "support/failure.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"

namespace midge::host {
namespace {

namespace fs = std::filesystem;

struct Requirement {
  const char* title;
  const char* module;
  const char* package;
};

Requirement RequirementOf(Framework framework) {
  if (framework == Framework::kTorch) return {"litert-torch", "litert_torch", "litert-torch"};
  return {"TensorFlow", "tensorflow", "tensorflow"};
}

// The top-level packages that a Python file's import statements name.
std::set<std::string> ImportedPackages(std::string_view source) {
  std::set<std::string> packages;
  for (const std::string& line : Split(source, "\n")) {
    for (const std::string& statement : Split(line.substr(0, line.find('#')), ";")) {
      std::vector<std::string> words = Split(statement, " \t,");
      if (words.size() < 2) continue;
      if (words[0] == "from" && words.size() > 2 && StartsWith(words[2], "import")) {
        words.resize(2);
      } else if (words[0] != "import") {
        continue;
      }
      for (const std::string& word : words) packages.insert(word.substr(0, word.find('.')));
    }
  }
  return packages;
}

Framework FrameworkImportedBy(const std::string& path) {
  const std::set<std::string> packages = ImportedPackages(DecodeText(ReadFile(path), path));
  const bool has_torch = std::any_of(packages.begin(), packages.end(), [](const std::string& name) {
    return StartsWith(name, "torch");
  });
  if (has_torch) return Framework::kTorch;
  if (packages.count("keras") || packages.count("tensorflow")) return Framework::kKeras;
  Fail("cannot tell which framework {} needs. Add the line \"import torch\" or \"import keras\".",
       path);
}

bool IsProgram(const fs::path& path) {
  std::error_code error;
  return access(path.c_str(), X_OK) == 0 && !fs::is_directory(path, error);
}

// Links are not followed, since a virtual environment is known by the link's own place.
std::string Located(const std::string& program) {
  if (program.find('/') != std::string::npos) return IsProgram(program) ? program : "";
  const char* search_path = std::getenv("PATH");
  for (const std::string& folder : Split(search_path ? search_path : "", ":")) {
    if (IsProgram(fs::path(folder) / program)) return fs::path(folder) / program;
  }
  return "";
}

std::vector<std::string> Candidates(const std::string& chosen) {
  std::vector<std::string> names = {chosen};
  if (chosen.empty()) {
    const char* preferred = std::getenv("MIDGE_PYTHON");
    std::error_code error;
    names = {preferred ? preferred : "",
             fs::read_symlink("/proc/self/exe", error).replace_filename("python3"), "python3"};
  }
  std::vector<std::string> found;
  for (const std::string& name : names) {
    const std::string path = Located(name);
    if (!path.empty() && std::count(found.begin(), found.end(), path) == 0) found.push_back(path);
  }
  return found;
}

// Without the current folder on the path, where any folder of that name would pass for it.
bool HasModule(const std::string& python, const char* module) {
  constexpr char kProbe[] =
      "import importlib.util, sys; sys.path = [p for p in sys.path if p]; "
      "sys.exit(importlib.util.find_spec(sys.argv[1]) is None)";
  return Execute({{python, "-c", kProbe, module}}).status == 0;
}

}  // namespace

TrainedModel IdentifyModel(const std::string& argument) {
  if (const size_t at = argument.rfind(".py:");
      at != std::string::npos && at + 4 < argument.size()) {
    const std::string path = argument.substr(0, at + 3);
    return {path, argument.substr(at + 4), FrameworkImportedBy(path)};
  }
  std::error_code error;
  const fs::path path = argument;
  if (!fs::exists(path, error)) Fail("cannot read {}: there is no such file or folder.", argument);
  if (path.filename() == "saved_model.pb") return {fs::absolute(path).parent_path(), ""};
  if (fs::is_directory(path, error)) {
    if (fs::exists(path / "saved_model.pb", error)) return {argument, ""};
    Fail("the folder {} has no saved_model.pb. Write one with model.export().", argument);
  }

  const std::string extension = path.extension();
  if (extension == ".pt2") return {argument, "", Framework::kTorch};
  if (extension == ".pt" || extension == ".pth" || EndsWith(argument, ".weights.h5")) {
    Fail(
        "{0} holds weights, but not the model's code. Give that too, as in: midge convert "
        "model.py:Net --weights {0} --input-shape 1,3,96,96",
        argument);
  }
  if (extension == ".keras" || extension == ".h5" || extension == ".hdf5") return {argument, ""};
  Fail(
      "cannot convert {}. Give a .keras or .h5 file, a SavedModel's folder, a .pt2 file from "
      "torch.export.save(), or FILE.py:NAME.",
      argument);
}

std::string FindPython(Framework framework, const std::string& chosen) {
  const Requirement needed = RequirementOf(framework);
  const std::vector<std::string> candidates = Candidates(chosen);
  for (const std::string& python : candidates) {
    if (HasModule(python, needed.module)) return python;
  }
  if (candidates.empty()) {
    Fail(
        "converting needs Python, but there is no program {}. Name one with --python; on Debian or "
        "Ubuntu: sudo apt install python3 python3-venv",
        chosen.empty() ? "python3 on PATH" : chosen);
  }
  Fail(
      "converting this model needs {0}, which {1} lacks. Install it:\n"
      "  {2} -m pip install {3}\n"
      "Or name a Python that has it with --python, such as a new one:\n"
      "  python3 -m venv venv && venv/bin/pip install {3}",
      needed.title, Join(candidates, " and also "), candidates[0], needed.package);
}

}  // namespace midge::host
