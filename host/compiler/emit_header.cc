// The C header: all that an application sees of a compiled model.
#include <fmt/core.h>

#include "compiler/c_header.h"
#include "compiler/emit.h"
#include "compiler/emit_checks.h"
#include "compiler/stack_need.h"
#include "support/text.h"

namespace midge::host {
namespace {

constexpr std::string_view kHeaderBody =
    R"(/* All the RAM that the model needs, inputs and outputs included. Align it to 16 bytes. */
#define {NAME}_ARENA_BYTES {arena_bytes}
/* Its two parts: what lasts from one invoke to the next, and what other models may share. */
#define {NAME}_STATE_BYTES {state_bytes}
#define {NAME}_SHARED_BYTES {shared_bytes}
/* The stack below the caller, apart from your own functions and interrupts: for init, invoke and
 * reset; and for any call, with slices, observers or monitors. Both are GCC 12's worst case at -O2
 * and -Os, plus an eighth. `midge stack` proves the figure for your own build. */
#define {NAME}_STACK_BYTES {stack_bytes}
#define {NAME}_MONITORED_STACK_BYTES {monitored_stack_bytes}

{constants}
/* One running copy of the model. Its content is private, and should start as zeros. While one
 * task or interrupt is inside it, the calls below that return a status give any other MIDGE_BUSY. */
typedef struct {name}_instance {{
  void* private_[32];
}} {name}_instance;

{inits}{calls}{checks}{user_functions})";

constexpr std::string_view kInits =
    R"(midge_status {name}_init({name}_instance* instance, void* arena, size_t arena_size);
/* The same, but it does nothing once an init has succeeded. */
midge_status {name}_init_once({name}_instance* instance, void* arena, size_t arena_size);

/* For models that run one at a time in the same `shared` memory. Running one overwrites the others'
 * inputs and outputs. `state` may be NULL if there is none. */
midge_status {name}_init_shared({name}_instance* instance,
    void* shared, size_t shared_size, void* state, size_t state_size);
)";

constexpr std::string_view kInitWithRegions =
    R"(/* The activations lie in further regions, beside the arena. Align each to 16 bytes. */
#define {NAME}_REGION_COUNT {count}
{sizes}
midge_status {name}_init_regions({name}_instance* instance,
    void* arena, size_t arena_size, const midge_span regions[{NAME}_REGION_COUNT]);
)";

std::string Inits(const CompiledSource& model) {
  if (model.image.header.regions == 0) return fmt::format(kInits, fmt::arg("name", model.name));
  const std::string upper = UpperCase(model.name);
  const RegionTable& regions = model.image.regions;
  std::string sizes;
  for (uint32_t i = 0; i < regions.count; ++i) {
    sizes += fmt::format("#define {}_REGION_{}_BYTES {}\n", upper, i, regions.bytes[i]);
  }
  return fmt::format(kInitWithRegions, fmt::arg("name", model.name), fmt::arg("NAME", upper),
                     fmt::arg("count", regions.count), fmt::arg("sizes", sizes));
}

std::string UserFunctions(const CompiledSource& model) {
  std::string text;
  for (const auto& [kernel, function] : UserFunctionsOf(model)) {
    text += fmt::format(R"(
/* You supply this, for the custom operator {}. Any result but 0 ends the invoke. */
int {}(const midge_tensor* inputs, size_t input_count,
    const midge_tensor* outputs, size_t output_count, const uint8_t* options, size_t options_size);
)",
                        CommentText(function.custom_name), function.symbol);
  }
  return text;
}

}  // namespace

std::string EmitHeader(const CompiledSource& model) {
  const std::string upper = UpperCase(model.name);
  const PlanHeader& plan = model.image.header;
  const std::string declarations =
      fmt::format(kHeaderBody, fmt::arg("name", model.name), fmt::arg("NAME", upper),
                  fmt::arg("inits", Inits(model)), fmt::arg("calls", CallDeclarations(model.name)),
                  fmt::arg("checks", CheckedDeclarations(model)),
                  fmt::arg("arena_bytes", model.image.ram_bytes()),
                  fmt::arg("state_bytes", model.image.lasting_bytes()),
                  fmt::arg("shared_bytes", plan.activation_bytes),
                  fmt::arg("stack_bytes", StackNeed(model.image) + CheckedStackBytes(model.image)),
                  fmt::arg("monitored_stack_bytes",
                           MonitoredStackNeed(model.image) + CheckedStackBytes(model.image)),
                  fmt::arg("constants", PortConstants(upper, model.facts)),
                  fmt::arg("user_functions", UserFunctions(model)));
  const char* types = model.image.checked() ? "include/midge/damage.h" : "include/midge/types.h";
  return CHeader(fmt::format("{} {} for {}", kGeneratedMark, MIDGE_VERSION, model.target),
                 model.name, RuntimePath(types), declarations);
}

}  // namespace midge::host
