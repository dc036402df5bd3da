#include <fmt/core.h>

#include <algorithm>

#include "cli/input_options.h"
#include "cli/model_options.h"
#include "cli/printing.h"
#include "run/device_bench.h"
#include "run/emit_self_test.h"
#include "run/on_host.h"
#include "support/output_files.h"
#include "support/text.h"

namespace midge::host {
namespace {

std::string UnitOf(const Cost& cost) {
  return cost.cycles ? "cycles" : cost.instructions ? "instructions" : "ns";
}

std::string CostText(const Cost& cost) {
  if (!cost.instructions) return "ns, the best of several";
  if (!cost.cycles) return "instructions (this core has no cycle model)";
  return fmt::format("modelled cycles, {} instructions", Grouped(*cost.instructions));
}

std::string OperatorTable(const std::vector<OperatorCost>& operators, const Benchmark& benchmark,
                          const std::string& target) {
  std::vector<TextRow> rows = {{"node", "operator", "inputs", "output", "kernel",
                                UnitOf(benchmark.invoke), "share", "per MAC"}};
  bool any_fallback = false;
  for (const OperatorCost& row : operators) {
    any_fallback |= row.fallback;
    rows.push_back({NodeNumber(*row.node), row.node->name, ShapesText(row.node->input_shapes),
                    ShapesText(row.node->output_shapes), row.kernel.empty() ? "none" : row.kernel,
                    Grouped(row.cost.Amount()), Percent(row.share),
                    row.macs ? fmt::format("{:.2f}", Ratio(row.cost.Amount(), row.macs)) : "",
                    row.fallback ? "!" : ""});
  }
  std::string table = TextTable("><<<<>>><", rows);
  if (any_fallback) {
    table += fmt::format("! A heavy layer that fell back to a portable kernel on {}.\n", target);
  }
  return table;
}

uint64_t SlicesInAll(const Benchmark& benchmark) {
  uint64_t total = 0;
  for (const Cost& slice : benchmark.slices) total += slice.Amount();
  return total;
}

uint64_t LongestSlice(const Benchmark& benchmark) {
  uint64_t longest = 0;
  for (const Cost& slice : benchmark.slices) longest = std::max(longest, slice.Amount());
  return longest;
}

std::string TotalsTable(const PreparedModel& model, const Benchmark& benchmark) {
  std::vector<TextRow> totals = {
      {"invoke", Grouped(benchmark.invoke.Amount()), CostText(benchmark.invoke)}};
  if (benchmark.init.instructions) {
    totals.push_back({"set-up", Grouped(benchmark.init.Amount()), CostText(benchmark.init)});
  }
  if (!benchmark.slices.empty()) {
    totals.push_back(
        {"sliced", Grouped(SlicesInAll(benchmark)),
         fmt::format("{} in {} slices, of which the longest is {}", UnitOf(benchmark.invoke),
                     Grouped(benchmark.slices.size()), Grouped(LongestSlice(benchmark)))});
  }
  totals.push_back({"arena", Grouped(model.facts().arena_bytes), "bytes"});
  if (benchmark.stack_bytes) totals.push_back({"stack", Grouped(*benchmark.stack_bytes), "bytes"});
  if (benchmark.code_bytes) totals.push_back({"code", Grouped(*benchmark.code_bytes), "bytes"});
  totals.push_back({"model", Grouped(model.model_bytes()), "bytes"});
  return TextTable("<><", totals);
}

JsonObject OperatorJson(const OperatorCost& row) {
  const bool has_ratio = row.cost.cycles && row.macs > 0;
  return {{"subgraph", row.node->subgraph},
          {"node", row.node->index},
          {"name", row.node->name},
          {"input_shapes", row.node->input_shapes},
          {"output_shapes", row.node->output_shapes},
          {"kernel", row.kernel},
          {"cycles", row.cost.cycles},
          {"instructions", row.cost.instructions},
          {"nanoseconds", row.cost.nanoseconds},
          {"share", row.share},
          {"macs", row.macs},
          {"cycles_per_mac", has_ratio ? Json(Ratio(*row.cost.cycles, row.macs)) : Json()},
          {"fallback", row.fallback}};
}

JsonObject BenchmarkJson(const std::vector<OperatorCost>& operators, const Benchmark& benchmark) {
  JsonList rows;
  for (const OperatorCost& row : operators) rows.emplace_back(OperatorJson(row));
  return {
      {"invoke_cycles", benchmark.invoke.cycles},
      {"invoke_instructions", benchmark.invoke.instructions},
      {"invoke_nanoseconds", benchmark.invoke.nanoseconds},
      {"init_cycles", benchmark.init.cycles},
      {"init_instructions", benchmark.init.instructions},
      {"stack_bytes", benchmark.stack_bytes},
      {"code_bytes", benchmark.code_bytes},
      {"slices", benchmark.slices.empty() ? Json()
                                          : Json(JsonObject{{"count", benchmark.slices.size()},
                                                            {"longest", LongestSlice(benchmark)},
                                                            {"total", SlicesInAll(benchmark)}})},
      {"operators", rows}};
}

class BenchCommand : public Subcommand {
 public:
  BenchCommand()
      : Subcommand("bench", "Measure cycles per operator, RAM, stack and flash",
                   "midge bench model.tflite --target cortex-m4 --mode compile") {
    options_.AddTo(*this);
    Add("--save-firmware", &firmware_path_, "Keep the measured firmware").Path("ELF");
    Add("--emit", &self_test_folder_, "Also write a self-test for any board").Path("DIR");
    AddInputOptions(*this, inputs_);
    Add("--slice", &slice_cycles_, "Also invoke in slices with this budget, and measure them")
        .ValueName("CYCLES")
        .Range(1, INT32_MAX);
    options_.AddInvokeOptions(*this);
    AddForceFlag(*this, force_);
    AddRule([this] {
      for (const std::string name : {"--save-firmware", "--slice"}) {
        if (Given(name) && !options_.platform().emulated()) {
          throw UsageError(name + " needs an emulated --target, such as cortex-m4");
        }
      }
    });
  }

  Outcome Run() override {
    const Platform& platform = options_.platform();
    PreparedModel model = options_.Prepare();
    const std::string inputs = ReadFirstStep(model.facts(), inputs_);
    OutputFiles destination = {FilesNamed(inputs_), force_};
    destination.inputs.push_back(options_.path);
    if (!firmware_path_.empty()) destination.RequireReplaceable(firmware_path_);

    std::map<std::string, std::string> self_test;
    if (!self_test_folder_.empty()) self_test = EmitSelfTest(platform, model, inputs);
    std::vector<FileToWrite> writes = InFolder(self_test_folder_, self_test);
    for (const FileToWrite& file : writes) destination.RequireReplaceable(file.path);

    if (!platform.emulated()) model.UseSimdKernels();
    DeviceOptions device = options_.ToDeviceOptions();
    device.slice_cycles = slice_cycles_;
    const Benchmark benchmark = platform.emulated() ? BenchOnDevice(platform, device, model, inputs)
                                                    : BenchOnHost(model, inputs);
    const std::string firmware = WithMark(benchmark.firmware);
    if (!firmware_path_.empty()) writes.push_back({firmware_path_, firmware});
    destination.Write(writes);

    const std::vector<OperatorCost> operators =
        CostPerOperator(model.facts(), benchmark, platform.isa != Isa::kPortable);
    if (options_.json) {
      PrintJson(options_.JsonHeader(model) + BenchmarkJson(operators, benchmark));
    } else {
      PrintText(OperatorTable(operators, benchmark, options_.target) + "\n" +
                TotalsTable(model, benchmark));
    }
    return Outcome::kDone;
  }

 private:
  ModelOptions options_;
  InputOptions inputs_;
  std::string firmware_path_;
  std::string self_test_folder_;
  uint32_t slice_cycles_ = 0;
  bool force_ = false;
};

const Registration kBench(Make<BenchCommand>);

}  // namespace
}  // namespace midge::host
