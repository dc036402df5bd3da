#include "embed/emit_embedded.h"

#include <fmt/core.h>

#include "support/output_files.h"

namespace midge::host {
namespace {

constexpr std::string_view kHeader = R"(/* {origin}. */
#ifndef {NAME}_H_
#define {NAME}_H_

#include "midge/midge.h"

#ifdef __cplusplus
extern "C" {{
#endif

/* All the RAM that the model needs on that core, inputs and outputs included. Align it to 16 bytes.
 * For another core or release of Midge, set-up may refuse it, and then names the size to use. */
#define {NAME}_ARENA_BYTES {arena_bytes}

#define {NAME}_MODEL_BYTES {model_bytes}
extern const unsigned char {name}_model_data[{NAME}_MODEL_BYTES];

{constants}
/* The model, and exactly the operators and types that it needs. For midge_setup and its like. */
midge_config {name}_config(void* arena, size_t arena_size);

/* One running copy of the model, which should start as zeros. The calls of midge.h take it too, and
 * document those below. */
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

static inline midge_status {name}_invoke({name}_instance* instance) {{
  return midge_invoke(instance);
}}

static inline midge_status {name}_invoke_observed({name}_instance* instance,
    const midge_observer* observer) {{
  return midge_invoke_observed(instance, observer);
}}

static inline midge_status {name}_invoke_for({name}_instance* instance, midge_run* run,
    uint32_t cycles) {{
  return midge_invoke_for(instance, run, cycles);
}}

static inline midge_status {name}_cancel({name}_instance* instance, midge_run* run) {{
  return midge_cancel(instance, run);
}}

static inline midge_status {name}_attach({name}_instance* instance, midge_monitor* monitor) {{
  return midge_attach(instance, monitor);
}}

static inline midge_model {name}_model({name}_instance* instance) {{
  return midge_model_of(instance);
}}

static inline midge_status {name}_reset({name}_instance* instance) {{
  return midge_reset(instance);
}}

static inline midge_tensor {name}_input(const {name}_instance* instance, size_t index) {{
  return midge_input(instance, index);
}}

static inline midge_tensor {name}_output(const {name}_instance* instance, size_t index) {{
  return midge_output(instance, index);
}}

#ifdef __cplusplus
}}
#endif

#endif /* {NAME}_H_ */
)";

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

std::string Resolver(const std::vector<ListedForm>& forms) {
  if (forms.empty()) return "";
  std::string text = "  static const midge_op* const kOperators[] = {\n";
  for (const ListedForm& form : forms) text += fmt::format("      &midge_op_{},\n", form.name);
  return text + fmt::format("  }};\n  config.resolver = {{kOperators, {}}};\n", forms.size());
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

Files EmitEmbedded(const std::string& name, const std::string& target, const PreparedModel& model) {
  const ModelFacts& facts = model.facts();
  const std::string upper = UpperCase(name);
  const auto fill = [&](std::string_view text, const auto&... more) {
    return fmt::format(
        fmt::runtime(text), fmt::arg("name", name), fmt::arg("NAME", upper),
        fmt::arg("origin", fmt::format("{} embed {} for {}", kOwnFileMark, MIDGE_VERSION, target)),
        fmt::arg("model_bytes", model.file().size()), more...);
  };
  return {{name + ".h", fill(kHeader, fmt::arg("arena_bytes", facts.arena_bytes),
                             fmt::arg("constants", PortConstants(upper, facts)))},
          {name + ".cc", fill(kSource, fmt::arg("max_loop_turns", model.options().max_loop_turns),
                              fmt::arg("resolver", Resolver(facts.forms)),
                              fmt::arg("bytes", ByteList(model.file())))}};
}

}  // namespace midge::host
