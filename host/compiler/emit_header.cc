// The C header: all that an application sees of a compiled model.
#include <fmt/core.h>

#include "compiler/emit.h"
#include "compiler/emit_checks.h"
#include "compiler/stack_need.h"
#include "support/text.h"

namespace midge::host {
namespace {

constexpr std::string_view kHeader = R"(/* {mark} {version} for {target}. */
#ifndef {NAME}_H_
#define {NAME}_H_

#include "{types}"

#ifdef __cplusplus
extern "C" {{
#endif

/* All the RAM that the model needs, inputs and outputs included. Align it to 16 bytes. */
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

{inits}
/* An invoke may overwrite the inputs. */
midge_status {name}_invoke({name}_instance* instance);
midge_status {name}_invoke_observed({name}_instance* instance, const midge_observer* observer);

/* Invokes for about that many cycles, and returns MIDGE_PAUSED if there is more to do. */
midge_status {name}_invoke_for({name}_instance* instance, midge_run* run, uint32_t cycles);
/* Ends a paused run with MIDGE_CANCELLED. */
midge_status {name}_cancel({name}_instance* instance, midge_run* run);

/* The monitor hears of every invoke and reset until the next init. */
midge_status {name}_attach({name}_instance* instance, midge_monitor* monitor);
/* The instance, for code that takes a model of any kind. */
midge_model {name}_model({name}_instance* instance);

/* Puts recurrent state and variables back as they were after init. */
midge_status {name}_reset({name}_instance* instance);

/* The data is NULL before init has succeeded, or past the last index. */
midge_tensor {name}_input(const {name}_instance* instance, size_t index);
midge_tensor {name}_output(const {name}_instance* instance, size_t index);
{checks}{user_functions}
#ifdef __cplusplus
}}
#endif

#endif /* {NAME}_H_ */
)";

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

std::string ElementType(Dtype dtype) {
  if (dtype.kind == Dtype::kBool) return "bool";
  if (dtype.kind == Dtype::kFloat && dtype.size != 2) return dtype.size == 4 ? "float" : "double";
  // C has no portable name for the others, which go by their bits.
  return fmt::format("{}int{}_t", dtype.kind == Dtype::kInt ? "" : "u", dtype.size * 8);
}

std::string ConstantsOfEach(const std::string& prefix, const std::vector<PortFacts>& ports) {
  std::string text;
  for (size_t k = 0; k < ports.size(); ++k) {
    const PortFacts& port = ports[k];
    std::vector<std::string> sizes;
    for (const size_t size : port.shape) sizes.push_back(std::to_string(size));
    const auto define = [&](std::string_view key, const auto& value) {
      text += fmt::format("#define {}_{}_{} {}\n", prefix, k, key, value);
    };
    text += port.name.empty() ? "\n" : fmt::format("\n/* {} */\n", CommentText(port.name));
    define("TYPE", ElementType(port.dtype));
    define("RANK", port.shape.size());
    define("SHAPE", "{" + (sizes.empty() ? "1" : Join(sizes, ", ")) + "}");
    define("ELEMENTS", port.bytes / port.dtype.size);
    define("BYTES", port.bytes);
    define("SCALE", FloatLiteral(port.scale));
    define("ZERO_POINT", fmt::format("({})", port.zero_point));
  }
  return text;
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

std::string PortConstants(const std::string& prefix, const ModelFacts& facts) {
  return fmt::format(R"(/* real value = SCALE * (element - ZERO_POINT) */
#define {0}_INPUT_COUNT {1}
#define {0}_OUTPUT_COUNT {2}
{3}{4})",
                     prefix, facts.inputs.size(), facts.outputs.size(),
                     ConstantsOfEach(prefix + "_INPUT", facts.inputs),
                     ConstantsOfEach(prefix + "_OUTPUT", facts.outputs));
}

std::string EmitHeader(const CompiledSource& model) {
  const std::string upper = UpperCase(model.name);
  const PlanHeader& plan = model.image.header;
  return fmt::format(
      kHeader, fmt::arg("inits", Inits(model)), fmt::arg("mark", kGeneratedMark),
      fmt::arg("version", MIDGE_VERSION), fmt::arg("target", model.target),
      fmt::arg("name", model.name), fmt::arg("NAME", upper),
      fmt::arg("types", RuntimePath(model.image.checked() ? "include/midge/damage.h"
                                                          : "include/midge/types.h")),
      fmt::arg("checks", CheckedDeclarations(model)),
      fmt::arg("arena_bytes", model.image.ram_bytes()),
      fmt::arg("state_bytes", model.image.lasting_bytes()),
      fmt::arg("shared_bytes", plan.activation_bytes),
      fmt::arg("stack_bytes", StackNeed(model.image) + CheckedStackBytes(model.image)),
      fmt::arg("monitored_stack_bytes",
               MonitoredStackNeed(model.image) + CheckedStackBytes(model.image)),
      fmt::arg("constants", PortConstants(upper, model.facts)),
      fmt::arg("user_functions", UserFunctions(model)));
}

}  // namespace midge::host
