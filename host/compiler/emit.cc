#include "compiler/emit.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <set>

#include "compiler/emit_checks.h"
#include "compiler/internal_ops.h"
#include "support/text.h"

namespace midge::host {
namespace {

constexpr size_t kLongestName = 48;

bool IsLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
bool IsAlphanumeric(char c) { return IsLetter(c) || (c >= '0' && c <= '9'); }

// Two underscores in a row are reserved in C++.
std::string Identifier(std::string_view text) {
  std::string name;
  for (const char c : text.substr(0, kLongestName)) {
    if (IsAlphanumeric(c) || (!name.empty() && name.back() != '_'))
      name += IsAlphanumeric(c) ? c : '_';
  }
  return EndsWith(name, "_") ? name.substr(0, name.size() - 1) : name;
}

}  // namespace

std::string FaultOfName(std::string_view name) {
  if (name.empty() || !IsLetter(name[0]) || Identifier(name) != name) {
    return fmt::format(
        "a name is a letter, then letters, digits and single underscores, {} at most",
        kLongestName);
  }
  const std::string upper = UpperCase(std::string(name));
  return upper == "MIDGE" || StartsWith(upper, "MIDGE_")
             ? "names that start with midge are the library's own"
             : "";
}

std::string NameForFile(const std::string& path) {
  const std::string stem = Identifier(std::filesystem::path(path).stem().string());
  return FaultOfName(stem).empty() ? stem : Identifier("model_" + stem);
}

std::string CommentText(std::string_view text) {
  constexpr size_t kLongest = 60;
  std::string safe(text.substr(0, kLongest));
  for (char& c : safe) {
    if (!IsAlphanumeric(c) && std::string_view(" _-.,:;()[]/").find(c) == std::string_view::npos)
      c = '_';
  }
  return safe;
}

std::string UpperCase(std::string text) {
  for (char& c : text) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return text;
}

std::string FloatLiteral(float value) {
  const std::string digits = fmt::format("{}", value);
  return digits + (digits.find_first_of(".e") == std::string::npos ? ".0f" : "f");
}

std::vector<std::string> CustomSymbols(const std::string& model_name,
                                       const std::vector<std::string>& custom_names) {
  std::vector<std::string> symbols;
  std::set<std::string> taken;
  for (const std::string& custom_name : custom_names) {
    const std::string stem = model_name + "_" + Identifier("custom_" + custom_name);
    std::string symbol = stem;
    for (int copy = 2; !taken.insert(symbol).second; ++copy)
      symbol = fmt::format("{}_{}", stem, copy);
    symbols.push_back(symbol);
  }
  return symbols;
}

std::map<std::string, UserFunction> UserFunctionsOf(const CompiledSource& model) {
  std::vector<std::string> names;
  for (const ImageKernel& kernel : model.image.kernels) {
    if (!StartsWith(kernel.name, kUserKernelPrefix)) continue;
    names.push_back(kernel.name.substr(kUserKernelPrefix.size()));
  }
  const std::vector<std::string> symbols = CustomSymbols(model.name, names);
  std::map<std::string, UserFunction> functions;
  for (size_t i = 0; i < names.size(); ++i) {
    functions[std::string(kUserKernelPrefix) + names[i]] = {names[i], symbols[i]};
  }
  return functions;
}

Files EmitFolder(const CompiledSource& model, const SourceTree& library) {
  std::set<std::string> headers = {"src/runtime/attach.h", "src/runtime/monitored_run.h"};
  for (const ImageKernel& kernel : model.image.kernels) {
    headers.insert(StartsWith(kernel.name, kUserKernelPrefix)
                       ? "src/kernels/portable/user_function.h"
                       : HeaderOf(kernel.name, library));
  }
  for (const std::string& header : CheckedHeaders(model)) headers.insert(header);
  const std::vector<std::string> header_list(headers.begin(), headers.end());
  Files files = EmitRuntime(header_list, library);
  files.merge(EmitCMake(model, files));
  files[model.name + ".h"] = EmitHeader(model);
  files[model.name + ".cc"] = EmitPlan(model, header_list);
  files[model.name + "_weights.cc"] = EmitWeights(model);
  return files;
}

}  // namespace midge::host
