#include "run/device_program.h"

#include <algorithm>

#include "compiler/emit.h"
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

// The others come in through their headers, or by a form's name.
bool IsAlwaysNeeded(std::string_view path) {
  return std::count(path.begin(), path.end(), '/') == 2 && !StartsWith(path, "src/diagnose/") &&
         !StartsWith(path, "src/service/");
}

// Only saves compile time: CrossBuild turns to the whole library if something is missing.
Program LibrarySourcesFor(const std::vector<ListedForm>& forms, const SourceTree& sources) {
  Program needed;
  for (const std::string& path : sources.List("src/", ".cc")) {
    const auto is_defined_here = [&](const ListedForm& form) {
      return sources.Content(path).find(fmt::format("bool {}(", form.prepare)) != std::string::npos;
    };
    if (IsAlwaysNeeded(path) || std::any_of(forms.begin(), forms.end(), is_defined_here)) {
      needed.push_back(path);
    }
  }
  return needed;
}

// Defines program.h. Each call is a switch over the models, which with one model is a plain call.
std::string CompiledDispatch(size_t count, bool checked) {
  std::string text = "#include \"target/firmware/program.h\"\n", members;
  for (size_t k = 0; k < count; ++k) {
    text += fmt::format("#include \"model{}.h\"\n", k);
    members += fmt::format("model{0}_instance model{0}; ", k);
  }
  text += fmt::format(
      "namespace program {{\nstatic union {{ {}}} instance;\nstatic uint32_t current;\n", members);
  const auto define = [&](std::string_view signature, std::string_view call,
                          std::string_view arguments) {
    text += fmt::format("{} switch (current) {{\n", signature);
    for (size_t k = 0; k < count; ++k) {
      text += fmt::format("{0}: return model{1}_{2}(&instance.model{1}{3});\n",
                          k == 0 ? "default" : fmt::format("case {}", k), k, call, arguments);
    }
    text += "}}\n";
  };
  define(fmt::format("midge_status SetUp(midge_config& config) {{ {}",
                     count > 1 ? "current = *static_cast<const uint32_t*>(config.model);" : ""),
         "init", ", config.arena, config.arena_size");
  define("midge_status Invoke() {", "invoke", "");
  define("midge_status InvokeObserved(const midge_observer& observer) {", "invoke_observed",
         ", &observer");
  define("midge_model Model() {", "model", "");
  define("midge_tensor Input(size_t index) {", "input", ", index");
  define("midge_tensor Output(size_t index) {", "output", ", index");
  if (checked) {
    define("midge_status FindUnwritten() {", "find_unwritten", "");
    define("midge_damage Damage() {", "damage", "");
  }
  return text + "}\n";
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

Program WithChecksOf(const PreparedModel& model, Program interpreter) {
  if (model.options().checked) {
    interpreter.insert(interpreter.end(), {"host/target/firmware/checked_program.cc",
                                           "src/diagnose/checked/checked_api.cc"});
  }
  return interpreter;
}

Program CompiledModels(const Platform& platform, const std::vector<const PreparedModel*>& models,
                       SourceTree& sources) {
  // One file for all the models saves starting the compiler for each.
  std::string all =
      "#ifndef MIDGE_WEIGHTS_PLACE\n"
      "#define MIDGE_WEIGHTS_PLACE __attribute__((section(\".model\")))\n#endif\n";
  std::set<std::string> runtime;
  for (size_t k = 0; k < models.size(); ++k) {
    const std::string name = fmt::format("model{}", k);
    const CompiledSource source = {name, std::string(platform.name), *models[k]->image(),
                                   models[k]->facts()};
    for (auto& [path, text] : EmitFolder(source, sources)) {
      // Under another ending, so that its header does not bring it in a second time.
      const bool included = EndsWith(path, ".cc") && !StartsWith(path, kRuntimeFolder);
      sources.Add("generated/" + path + (included ? ".inc" : ""), std::move(text));
      if (StartsWith(path, kRuntimeFolder) && EndsWith(path, ".cc"))
        runtime.insert("generated/" + path);
    }
    all += fmt::format("#include \"{0}.cc.inc\"\n#include \"{0}_weights.cc.inc\"\n", name);
  }
  sources.Add("generated/models.cc", all);
  sources.Add("generated/program.cc",
              CompiledDispatch(models.size(), models[0]->options().checked));
  Program program(runtime.begin(), runtime.end());
  program.insert(program.end(), {"generated/models.cc", "generated/program.cc"});
  return program;
}

Program ProgramFor(const Platform& platform, const PreparedModel& model, SourceTree& sources) {
  return model.image() ? CompiledModels(platform, {&model}, sources)
                       : WithChecksOf(model, InterpreterWith(model.facts().forms, sources));
}

void RequireRoomOnBoard(const Platform& platform, const PreparedModel& model) {
  const auto require = [&](const char* what, size_t bytes, size_t limit) {
    if (bytes <= limit) return;
    Fail(
        "{}: {} takes {} bytes, and the emulated {} has room for {}. Use --target host, or "
        "`midge plan` for the memory that it needs.",
        model.name(), what, Grouped(bytes), platform.name, Grouped(limit));
  };
  require(model.image() ? "its compiled form" : "the file", model.model_bytes(),
          kMaxEmulatedModelBytes);
  require("its arena", model.facts().arena_bytes, kMaxEmulatedArenaBytes);
}

}  // namespace midge::host
