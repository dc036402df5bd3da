// The model's plan, as one constant struct, and the functions of its header.
#include <fmt/core.h>

#include <utility>

#include "compiler/emit.h"
#include "compiler/emit_checks.h"
#include "support/text.h"

namespace midge::host {
namespace {

constexpr std::string_view kSource = R"(// {mark} {version} for {target}.
#include "{name}.h"

{includes}
extern "C" const uint32_t {name}_weights[];

namespace {space} {{
namespace {name}_plan {{

// Where an operand lies.
constexpr uint32_t kNone = 0;
constexpr uint32_t Weights(uint32_t offset) {{ return kModelSpace << kOffsetBits | offset; }}
constexpr uint32_t State(uint32_t offset) {{ return kStateSpace << kOffsetBits | offset; }}
constexpr uint32_t Arena(uint32_t offset) {{ return kActivationSpace << kOffsetBits | offset; }}
constexpr uint32_t InPlan(uint32_t offset) {{ return kPlanSpace << kOffsetBits | offset; }}
constexpr uint32_t InRegion(uint32_t region, uint32_t offset) {{
  return RegionSpace(region) << kOffsetBits | offset;
}}

// A step is: the next one's offset, its range, its Pacing, its kernel's number, its count of
// operands, its subgraph and its node in the model. Its operands follow, and then its kernel's
// params.
template <int kWords>
struct Record {{
  Step step;
  uint32_t words[kWords];
}};
{thunks}
struct Plan {{
{members}}};

const Plan kPlan = {{
{values}}};

static_assert(sizeof kPlan == {plan_bytes}, "the offsets above count on a plan with no gaps");
static_assert(sizeof({name}_instance) >= sizeof(midge_interpreter));

static midge_interpreter& StateOf(const {name}_instance* instance) {{
  return *reinterpret_cast<midge_interpreter*>(const_cast<{name}_instance*>(instance));
}}

{inits}
extern "C" midge_status {name}_invoke({name}_instance* instance) {{
  return Invoke(StateOf(instance));
}}

extern "C" midge_status {name}_invoke_observed({name}_instance* instance,
    const midge_observer* observer) {{
  return InvokeObserved(StateOf(instance), observer);
}}

extern "C" midge_status {name}_invoke_for({name}_instance* instance, midge_run* run,
    uint32_t cycles) {{
  return InvokeFor(StateOf(instance), *run, cycles);
}}

extern "C" midge_status {name}_cancel({name}_instance* instance, midge_run* run) {{
  return Cancel(StateOf(instance), *run);
}}

extern "C" midge_status {name}_attach({name}_instance* instance, midge_monitor* monitor) {{
  return AttachMonitor(StateOf(instance), *monitor);
}}

extern "C" midge_model {name}_model({name}_instance* instance) {{
  return {{&kModelCalls, instance}};
}}

extern "C" midge_status {name}_reset({name}_instance* instance) {{
  return Reset(StateOf(instance));
}}

extern "C" midge_tensor {name}_input(const {name}_instance* instance, size_t index) {{
  return PortOf(StateOf(instance), false, index);
}}

extern "C" midge_tensor {name}_output(const {name}_instance* instance, size_t index) {{
  return PortOf(StateOf(instance), true, index);
}}
{checks}
}}  // namespace {name}_plan
}}  // namespace {space}
)";

constexpr std::string_view kInitBodies =
    R"(extern "C" midge_status {name}_init({name}_instance* instance, void* arena, size_t arena_size) {{
  return {attach}(StateOf(instance), kPlan.header, {name}_weights, {{arena, arena_size}});
}}

extern "C" midge_status {name}_init_once({name}_instance* instance, void* arena,
    size_t arena_size) {{
  return {attach}Once(StateOf(instance), kPlan.header, {name}_weights, {{arena, arena_size}});
}}

extern "C" midge_status {name}_init_shared({name}_instance* instance,
    void* shared, size_t shared_size, void* state, size_t state_size) {{
  const Memory own = {{state, state_size}};
  return {attach}(StateOf(instance), kPlan.header, {name}_weights, {{shared, shared_size}}, &own);
}}
)";

constexpr std::string_view kRegionsInitBody =
    R"(extern "C" midge_status {name}_init_regions({name}_instance* instance,
    void* arena, size_t arena_size, const midge_span* regions) {{
  return AttachRegions(StateOf(instance), kPlan.header, {name}_weights, {{arena, arena_size}}, regions);
}}
)";

std::string PacingText(Pacing pacing) {
  return fmt::format("{{{}, {}, {}}}", uint32_t{pacing.unit_cycles}, uint32_t{pacing.extra_grain},
                     uint32_t{pacing.runs_user_code});
}

// The items, each followed by a comma, in indented lines of at most 100 columns.
std::string Wrapped(const std::vector<std::string>& items, size_t indent) {
  constexpr size_t kColumns = 100;
  std::string text, line;
  for (const std::string& item : items) {
    if (!line.empty() && line.size() + item.size() + 2 > kColumns)
      text += std::exchange(line, "") + "\n";
    line += (line.empty() ? std::string(indent, ' ') : " ") + item + ",";
  }
  return line.empty() ? text : text + line + "\n";
}

std::string RefText(Ref ref) {
  static constexpr const char* kSpaces[] = {"", "Weights", "InPlan", "State", "Arena"};
  if (SpaceOf(ref) >= kFirstBoundSpace) {
    return fmt::format("InRegion({}, {})", RegionSpace(0) - SpaceOf(ref), OffsetOf(ref));
  }
  return ref == Ref::kAbsent ? "kNone"
                             : fmt::format("{}({})", kSpaces[SpaceOf(ref)], OffsetOf(ref));
}

std::string WordText(uint32_t word) {
  return word < 0x10000 ? std::to_string(word) : fmt::format("0x{:08x}", word);
}

class PlanText {
 public:
  explicit PlanText(const CompiledSource& model)
      : model_(model), functions_(UserFunctionsOf(model)) {
    const Image& image = model.image;
    const PlanHeader& h = image.header;
    Add("PlanHeader header",
        fmt::format("    {{{}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {:#x}, {}, {}}},\n",
                    h.first_step, h.first_reset_step, h.kernels, h.state_bytes, h.activation_bytes,
                    h.arena_bytes, h.input_count, h.output_count, h.bound_count, h.plan_bytes,
                    h.weight_bytes, h.source_crc, h.regions, h.buffer_map));
    AddPorts();
    if (h.regions != 0) AddRegions(image.regions);
    for (size_t i = 0; i < image.steps.size(); ++i)
      AddStep(fmt::format("step{}", i), image.steps[i]);
    for (size_t i = 0; i < image.reset_steps.size(); ++i)
      AddStep(fmt::format("reset{}", i), image.reset_steps[i]);
    AddMap();
    AddKernels();
  }

  std::string members;
  std::string values;
  std::string thunks;

 private:
  void Add(const std::string& member, const std::string& value) {
    members += "  " + member + ";\n";
    values += value;
  }

  void AddList(std::string_view type, std::string_view name,
               const std::vector<std::string>& items) {
    if (items.empty()) return;
    Add(fmt::format("{} {}[{}]", type, name, items.size()),
        fmt::format("    // The {}.\n    {{\n{}    }},\n", name, Wrapped(items, 8)));
  }

  void AddPorts() {
    std::vector<std::string> ports, shapes;
    for (const Port& port : model_.image.ports) {
      ports.push_back(fmt::format("{{Ref{{{}}}, Ref{{{}}}, {}, {}, {}, {}, {{}}}}",
                                  RefText(port.data), RefText(port.shape), port.bytes,
                                  FloatLiteral(port.scale), port.zero_point, port.type));
    }
    for (const int32_t size : model_.image.shapes) shapes.push_back(std::to_string(size));
    AddList("Port", "ports", ports);
    AddList("int32_t", "shapes", shapes);
  }

  void AddRegions(const RegionTable& table) {
    std::vector<std::string> words = {std::to_string(table.count)};
    for (const uint32_t bytes : table.bytes) words.push_back(std::to_string(bytes));
    AddList("uint32_t", "regions", words);
  }

  std::string Title(const Step& step) const {
    for (const NodeFacts& node : model_.facts.nodes) {
      if (node.subgraph != step.subgraph || node.index != step.node) continue;
      return fmt::format("Node {}{} ({})", node.index,
                         node.subgraph == 0 ? "" : fmt::format(" of subgraph {}", node.subgraph),
                         CommentText(node.name));
    }
    return "For the graph";
  }

  void AddStep(const std::string& name, const ImageStep& record) {
    const Step& step = record.step;
    std::vector<std::string> operands, params;
    for (const Ref operand : record.operands) operands.push_back(RefText(operand));
    for (const uint32_t word : record.params) params.push_back(WordText(word));
    Add(fmt::format("Record<{}> {}", operands.size() + params.size(), name),
        fmt::format("    // {}: {}.\n    {{{{{}, {}, {}, {}, {}, {}, {}}}, {{\n{}{}    }}}},\n",
                    Title(step), CommentText(model_.image.kernels[step.kernel].name), step.next,
                    step.units, PacingText(step.pacing), step.kernel, step.operand_count,
                    step.subgraph, step.node, Wrapped(operands, 8), Wrapped(params, 8)));
  }

  void AddMap() {
    std::vector<std::string> words;
    for (const uint32_t word : model_.image.checks.map) words.push_back(WordText(word));
    AddList("alignas(8) uint32_t", "map", words);
  }

  void AddKernels() {
    std::vector<std::string> kernels;
    for (const ImageKernel& kernel : model_.image.kernels) {
      std::string name = kernel.name;
      if (const auto user = functions_.find(name); user != functions_.end()) {
        name = fmt::format("CallUser{}", kernels.size());
        thunks += fmt::format(
            "\nstatic Outcome {}(Call& call) {{\n  return portable::CallUserFunction(call, "
            "{});\n}}\n",
            name, user->second.symbol);
      }
      kernels.push_back("{" + name + "}");
    }
    // The table is there even if it is empty, so that every plan ends alike.
    AddList("alignas(8) KernelSlot", "kernels",
            kernels.empty() ? std::vector<std::string>{"{nullptr}"} : kernels);
  }

  const CompiledSource& model_;
  std::map<std::string, UserFunction> functions_;
};

}  // namespace

std::string EmitPlan(const CompiledSource& model, const std::vector<std::string>& headers) {
  std::string includes;
  for (const std::string& header : headers)
    includes += fmt::format("#include \"{}\"\n", RuntimePath(header));
  const PlanText plan(model);
  const std::string inits =
      fmt::format(model.image.header.regions != 0 ? kRegionsInitBody : kInitBodies,
                  fmt::arg("name", model.name),
                  fmt::arg("attach", model.image.checked() ? "AttachChecked" : "Attach"));
  return fmt::format(
      kSource, fmt::arg("inits", inits), fmt::arg("checks", CheckedDefinitions(model)),
      fmt::arg("mark", kGeneratedMark), fmt::arg("version", MIDGE_VERSION),
      fmt::arg("target", model.target), fmt::arg("name", model.name),
      fmt::arg("space", RuntimeNamespace()), fmt::arg("includes", includes),
      fmt::arg("thunks", plan.thunks), fmt::arg("members", plan.members),
      fmt::arg("values", plan.values), fmt::arg("plan_bytes", model.image.header.plan_bytes));
}

std::string EmitWeights(const CompiledSource& model) {
  constexpr size_t kWordsInLine = 8;
  std::vector<uint32_t> words(std::max<size_t>(model.image.weights.size() / 4, 1));
  model.image.weights.copy(reinterpret_cast<char*>(words.data()), model.image.weights.size());
  std::string text =
      fmt::format(R"(// {0}: weights and tables, as the kernels read them on a little-endian core.
#include <stdint.h>

// Midge's weights.ld takes this section. Define the macro to choose another.
#if defined(MIDGE_WEIGHTS_PLACE)
#elif defined(__GNUC__) && defined(__ELF__)
#define MIDGE_WEIGHTS_PLACE __attribute__((section(".rodata.midge_weights")))
#else
#define MIDGE_WEIGHTS_PLACE
#endif

extern "C" const uint32_t {1}_weights[];
alignas(16) MIDGE_WEIGHTS_PLACE const uint32_t {1}_weights[] = {{)",
                  kGeneratedMark, model.name);
  for (size_t i = 0; i < words.size(); ++i) {
    fmt::format_to(std::back_inserter(text), "{}0x{:08x},", i % kWordsInLine == 0 ? "\n    " : " ",
                   words[i]);
  }
  return text + "\n};\n";
}

}  // namespace midge::host
