#include "compiler/emit_checks.h"

#include <fmt/core.h>

namespace midge::host {
namespace {

constexpr std::string_view kDeclarations = R"(
/* This is a checked build: an invoke ends with MIDGE_MEMORY_DAMAGED after the step that did the
 * damage, and so does every later one until the next init. Do not copy an instance after init. */
midge_damage {name}_damage(const {name}_instance* instance);
/* Writes the sentence for that damage, as snprintf would. */
size_t {name}_describe_damage(const {name}_instance* instance, char* text, size_t size);
midge_status {name}_check_weights({name}_instance* instance, midge_weight_checks when);
/* Invokes twice on the present inputs, to find an output that a node leaves unwritten. It resets
 * the model before each, and after them. */
midge_status {name}_find_unwritten({name}_instance* instance);

/* Prints every tensor and node, the converter's version and the arena's use. */
midge_status {name}_dump(const {name}_instance* instance, midge_print_line print, void* context);
/* Each later invoke prints a checksum of each tensor, for `midge compare`. NULL stops that. */
midge_status {name}_trace({name}_instance* instance, midge_print_line print, void* context);
)";

// The dump's texts are arrays, not pointers to literals, so that a linker can drop them.
constexpr std::string_view kDefinitions = R"(
extern "C" midge_damage {name}_damage(const {name}_instance* instance) {{
  return DamageOf(StateOf(instance));
}}

extern "C" size_t {name}_describe_damage(const {name}_instance* instance, char* text, size_t size) {{
  // By step, from -1.
  static const char* const kOperators[] = {{
      "",
{step_names}  }};
  const midge_damage damage = DamageOf(StateOf(instance));
  return DescribeDamage(damage, kOperators[damage.step.index + 1], text, size);
}}

extern "C" midge_status {name}_check_weights({name}_instance* instance, midge_weight_checks when) {{
  return CheckWeights(StateOf(instance), when);
}}

extern "C" midge_status {name}_find_unwritten({name}_instance* instance) {{
  return FindUnwritten(StateOf(instance));
}}

extern "C" midge_status {name}_dump(const {name}_instance* instance, midge_print_line print,
    void* context) {{
{texts}  static const DumpLine kLines[] = {{
{lines}  }};
  return DumpStored(StateOf(instance), kLines, sizeof kLines / sizeof kLines[0], print, context);
}}

extern "C" midge_status {name}_trace({name}_instance* instance, midge_print_line print,
    void* context) {{
  return Trace(StateOf(instance), print, context);
}}
)";

// The dump has already made the model's own text printable. A question mark could start a trigraph.
std::string Literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '?') literal += '\\';
    literal += c;
  }
  return literal + '"';
}

}  // namespace

std::vector<std::string> CheckedHeaders(const CompiledSource& model) {
  std::vector<std::string> headers;
  if (!model.image.checked()) return headers;
  for (const char* name :
       {"checker", "compiled_start", "damage_text", "dump", "trace", "unwritten"}) {
    headers.push_back(fmt::format("src/diagnose/checked/{}.h", name));
  }
  return headers;
}

size_t CheckedStackBytes(const Image& image) { return image.checked() ? 512 : 0; }

std::string CheckedDeclarations(const CompiledSource& model) {
  return model.image.checked() ? fmt::format(kDeclarations, fmt::arg("name", model.name)) : "";
}

std::string CheckedDefinitions(const CompiledSource& model) {
  if (!model.image.checked()) return "";
  const ImageChecks& checks = model.image.checks;
  std::string step_names, texts, lines;
  for (const std::string& name : checks.step_names) {
    step_names += fmt::format("      {},\n", Literal(name));
  }
  for (size_t i = 0; i < checks.dump.size(); ++i) {
    const ImageChecks::Line& line = checks.dump[i];
    texts += fmt::format("  static const char kText{}[] = {};\n", i, Literal(line.text));
    lines +=
        fmt::format("      {{kText{}, {}, {}, Ref::kAbsent}},\n", i, line.subgraph, line.tensor);
  }
  return fmt::format(kDefinitions, fmt::arg("name", model.name), fmt::arg("step_names", step_names),
                     fmt::arg("texts", texts), fmt::arg("lines", lines));
}

}  // namespace midge::host
