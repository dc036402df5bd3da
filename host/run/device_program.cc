#include "run/device_program.h"

#include <algorithm>

#include "support/failure.h"
#include "support/text.h"

namespace midge::host {
namespace {

constexpr char kInterpretedProgram[] = "host/target/firmware/interpreted_program.cc";
constexpr char kResolverSource[] = "generated/resolver.cc";

Program WithResolver(Program library, const std::string& body, SourceTree& sources) {
  sources.Add(kResolverSource,
              "#include \"midge/ops.h\"\nmidge_resolver LinkedOperators() {\n" + body + "\n}\n");
  library.insert(library.end(), {kInterpretedProgram, kResolverSource});
  return library;
}

bool IsInFamilyFolder(std::string_view path) {
  return (StartsWith(path, "src/ops/") || StartsWith(path, "src/kernels/")) &&
         std::count(path.begin(), path.end(), '/') > 2;
}

// Only saves compile time: CrossBuild turns to the whole library if something is missing.
Program LibrarySourcesFor(const std::vector<ListedForm>& forms, const SourceTree& sources) {
  Program needed;
  for (const std::string& path : sources.List("src/", ".cc")) {
    const auto is_defined_here = [&](const ListedForm& form) {
      return sources.Content(path).find(fmt::format("bool {}(", form.prepare)) != std::string::npos;
    };
    if (!IsInFamilyFolder(path) || std::any_of(forms.begin(), forms.end(), is_defined_here)) {
      needed.push_back(path);
    }
  }
  return needed;
}

}  // namespace

Program InterpreterWith(const std::vector<ListedForm>& forms, SourceTree& sources) {
  std::string list;
  for (const ListedForm& form : forms) list += fmt::format("midge::op::{}, ", form.name);
  const std::string body =
      forms.empty()
          ? "return {};"
          : fmt::format("static constexpr const midge_op* kOps[] = {{{}}};\nreturn {{kOps, {}}};",
                        list, forms.size());
  return WithResolver(LibrarySourcesFor(forms, sources), body, sources);
}

Program InterpreterWithAllOperators(SourceTree& sources) {
  return WithResolver(sources.List("src/", ".cc"), "return midge_all_ops();", sources);
}

void RequireRoomOnBoard(const Platform& platform, const PreparedModel& model) {
  const auto require = [&](const char* what, size_t bytes, size_t limit) {
    if (bytes <= limit) return;
    Fail(
        "{}: {} takes {} bytes, and the emulated {} has room for {}. Use --target host, or "
        "`midge plan` for the memory that it needs.",
        model.name(), what, Grouped(bytes), platform.name, Grouped(limit));
  };
  require("the file", model.file().size(), kMaxEmulatedModelBytes);
  require("its arena", model.facts().arena_bytes, kMaxEmulatedArenaBytes);
}

}  // namespace midge::host
