#include "embed/emit_embedded.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "analysis/model_graph.h"
#include "compiler/c_header.h"
#include "ops/operator.h"
#include "support/output_files.h"

namespace midge::host {
namespace {

// More than an operator of midge/custom.hpp takes in the plan beyond the stand-in that the host
// sets up: its struct, and the records of its scratch and its state.
constexpr size_t kBytesPerCustomNode = 256;

constexpr std::string_view kDeclarations =
    R"(/* All the RAM that the model needs on that core, inputs and outputs included. Align it to 16 bytes.
 * For another core or release of Midge, set-up may refuse it, and then names the size to use. */
#define {NAME}_ARENA_BYTES {arena_bytes}

#define {NAME}_MODEL_BYTES {model_bytes}
extern const unsigned char {name}_model_data[{NAME}_MODEL_BYTES];

{constants}
/* The model, and exactly the operators and types that it needs. For midge_setup and its like. */
midge_config {name}_config(void* arena, size_t arena_size);

/* One running copy of the model, which should start as zeros. The calls of midge.h take it too. */
typedef midge_interpreter {name}_instance;

static inline midge_status {name}_init({name}_instance* instance, void* arena, size_t arena_size) {{
  const midge_config config = {name}_config(arena, arena_size);
  return midge_setup(instance, &config);
}}

static inline midge_status {name}_init_once({name}_instance* instance, void* arena,
    size_t arena_size) {{
  const midge_config config = {name}_config(arena, arena_size);
  return midge_setup_once(instance, &config);
}}
{calls}{custom_operators})";

constexpr std::string_view kSource = R"(// {origin}.
#include "{name}.h"

#include "midge/ops.h"

midge_config {name}_config(void* arena, size_t arena_size) {{
  midge_config config = {{}};
  config.model = {name}_model_data;
  config.model_size = {NAME}_MODEL_BYTES;
  config.arena = arena;
  config.arena_size = arena_size;
  config.options.max_loop_turns = {max_loop_turns};
{resolver}  return config;
}}

// Define it as a section attribute to move the model.
#ifndef MIDGE_WEIGHTS_PLACE
#define MIDGE_WEIGHTS_PLACE
#endif

alignas(16) MIDGE_WEIGHTS_PLACE const unsigned char {name}_model_data[{model_bytes}] = {{{bytes}
}};
)";

// A user's operator comes from a call, which an initialiser could make only under a lock.
std::string Resolver(const std::vector<ListedForm>& forms,
                     const std::vector<UserFunction>& custom) {
  if (forms.empty() && custom.empty()) return "";
  const size_t count = forms.size() + custom.size();
  std::string text = fmt::format("  static const midge_op* {}operators[{}] = {{\n",
                                 custom.empty() ? "const " : "", count);
  for (const ListedForm& form : forms) text += fmt::format("      &midge_op_{},\n", form.name);
  text += "  };\n";
  for (size_t i = 0; i < custom.size(); ++i) {
    text += fmt::format("  operators[{}] = {}();\n", forms.size() + i, custom[i].symbol);
  }
  return text + fmt::format("  config.resolver = {{operators, {}}};\n", count);
}

std::string CustomDeclarations(const std::vector<UserFunction>& custom) {
  std::string text;
  for (const UserFunction& function : custom) {
    text += fmt::format(R"(
/* You supply this, for the custom operator {}: return midge::OperatorOf<YourOperator>().
 * Add the scratch and the state that it reserves to the arena's size. */
const midge_op* {}(void);
)",
                        CommentText(function.custom_name), function.symbol);
  }
  return text;
}

// For each node that the library has no operator for, its name.
std::multiset<std::string> CustomNodesOf(const PreparedModel& model) {
  std::multiset<std::string> names;
  for (const auto& [index, graph] : ReadModelGraphs(model)) {
    for (const ModelGraph::Node& node : graph.nodes) {
      if (node.code == BuiltinCode::CUSTOM) names.emplace(node.name);
    }
  }
  for (const ListedOperator& listed : ListedOperators()) {
    if (const char* known = listed.op->signature->custom_name) names.erase(known);
  }
  return names;
}

std::string ByteList(std::string_view bytes) {
  constexpr size_t kBytesInLine = 16;
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (size_t i = 0; i < bytes.size(); ++i) {
    const auto byte = static_cast<uint8_t>(bytes[i]);
    text += i % kBytesInLine == 0 ? "\n    0x" : " 0x";
    text += {kDigits[byte >> 4], kDigits[byte & 0xf], ','};
  }
  return text;
}

}  // namespace

EmbeddedModel EmitEmbedded(const std::string& name, const std::string& target,
                           const PreparedModel& model) {
  const ModelFacts& facts = model.facts();
  const std::multiset<std::string> custom_nodes = CustomNodesOf(model);
  std::vector<std::string> custom_names;
  std::unique_copy(custom_nodes.begin(), custom_nodes.end(), std::back_inserter(custom_names));
  const std::vector<std::string> symbols = CustomSymbols(name, custom_names);

  EmbeddedModel embedded;
  embedded.arena_bytes = facts.arena_bytes + custom_nodes.size() * kBytesPerCustomNode;
  for (size_t i = 0; i < symbols.size(); ++i) {
    embedded.custom_operators.push_back({custom_names[i], symbols[i]});
  }

  const std::string upper = UpperCase(name);
  const std::string origin = fmt::format("{} embed {} for {}", kOwnFileMark, MIDGE_VERSION, target);
  const auto fill = [&](std::string_view text, const auto&... more) {
    return fmt::format(fmt::runtime(text), fmt::arg("name", name), fmt::arg("NAME", upper),
                       fmt::arg("model_bytes", model.file().size()), more...);
  };
  embedded.files[name + ".h"] =
      CHeader(origin, name, "midge/midge.h",
              fill(kDeclarations, fmt::arg("arena_bytes", embedded.arena_bytes),
                   fmt::arg("constants", PortConstants(upper, facts)),
                   fmt::arg("calls", CallsOfInterpreter(name)),
                   fmt::arg("custom_operators", CustomDeclarations(embedded.custom_operators))));
  embedded.files[name + ".cc"] =
      fill(kSource, fmt::arg("origin", origin),
           fmt::arg("max_loop_turns", model.options().max_loop_turns),
           fmt::arg("resolver", Resolver(facts.forms, embedded.custom_operators)),
           fmt::arg("bytes", ByteList(model.file())));
  return embedded;
}

}  // namespace midge::host
