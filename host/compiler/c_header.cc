#include "compiler/c_header.h"

#include <fmt/core.h>

#include "compiler/emit.h"
#include "support/text.h"

namespace midge::host {
namespace {

struct InstanceCall {
  std::string_view comment;  // Empty if the one before covers it.
  std::string_view result;
  std::string_view name;
  std::string_view library_function;
  // Those after the instance.
  std::string_view parameters = {};
  std::string_view arguments = {};
  bool only_reads = false;
};

constexpr InstanceCall kInstanceCalls[] = {
    {"An invoke may overwrite the inputs.", "midge_status", "invoke", "midge_invoke"},
    {"", "midge_status", "invoke_observed", "midge_invoke_observed",
     ", const midge_observer* observer", ", observer"},
    {"Invokes for about that many cycles, and returns MIDGE_PAUSED if there is more to do.",
     "midge_status", "invoke_for", "midge_invoke_for", ", midge_run* run, uint32_t cycles",
     ", run, cycles"},
    {"Ends a paused run with MIDGE_CANCELLED.", "midge_status", "cancel", "midge_cancel",
     ", midge_run* run", ", run"},
    {"The monitor hears of every invoke and reset until the next init.", "midge_status", "attach",
     "midge_attach", ", midge_monitor* monitor", ", monitor"},
    {"The instance, for code that takes a model of any kind.", "midge_model", "model",
     "midge_model_of"},
    {"Puts recurrent state and variables back as they were after init.", "midge_status", "reset",
     "midge_reset"},
    {"The data is NULL before init has succeeded, or past the last index.", "midge_tensor", "input",
     "midge_input", ", size_t index", ", index", true},
    {"", "midge_tensor", "output", "midge_output", ", size_t index", ", index", true}};

std::string CommentOn(const InstanceCall& call) {
  return call.comment.empty() ? "" : fmt::format("\n/* {} */\n", call.comment);
}

std::string PrototypeOf(const InstanceCall& call, const std::string& name) {
  return fmt::format("{0} {1}_{2}({3}{1}_instance* instance{4})", call.result, name, call.name,
                     call.only_reads ? "const " : "", call.parameters);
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

}  // namespace

std::string CHeader(std::string_view origin, const std::string& name, std::string_view included,
                    std::string_view declarations) {
  return fmt::format(R"(/* {0}. */
#ifndef {1}_H_
#define {1}_H_

#include "{2}"

#ifdef __cplusplus
extern "C" {{
#endif

{3}
#ifdef __cplusplus
}}
#endif

#endif /* {1}_H_ */
)",
                     origin, UpperCase(name), included, declarations);
}

std::string PortConstants(const std::string& prefix, const ModelFacts& facts) {
  return fmt::format(R"(/* real value = SCALE * (element - ZERO_POINT) */
#define {0}_INPUT_COUNT {1}
#define {0}_OUTPUT_COUNT {2}
{3}{4})",
                     prefix, facts.inputs.size(), facts.outputs.size(),
                     ConstantsOfEach(prefix + "_INPUT", facts.inputs),
                     ConstantsOfEach(prefix + "_OUTPUT", facts.outputs));
}

std::string CallDeclarations(const std::string& name) {
  std::string text;
  for (const InstanceCall& call : kInstanceCalls) {
    text += fmt::format("{}{};\n", CommentOn(call), PrototypeOf(call, name));
  }
  return text;
}

std::string CallsOfInterpreter(const std::string& name) {
  std::string text;
  for (const InstanceCall& call : kInstanceCalls) {
    text += fmt::format("{}static inline {} {{\n  return {}(instance{});\n}}\n", CommentOn(call),
                        PrototypeOf(call, name), call.library_function, call.arguments);
  }
  return text;
}

}  // namespace midge::host
