#include "report/figures.h"

#include <numeric>

#include "run/device_bench.h"
#include "run/on_host.h"

namespace midge::host {
namespace {

// The host keeps to the portable kernels, because only the interpreter could have the SIMD ones.
ModeFigures Measure(const Platform& platform, const DeviceOptions& options, PreparedModel& model,
                    std::string_view inputs) {
  ModeFigures mode;
  mode.model = &model;
  mode.benchmark = platform.emulated() ? BenchOnDevice(platform, options, model, inputs, true)
                                       : BenchOnHost(model, inputs);
  mode.operators = CostPerOperator(model.facts(), mode.benchmark, platform.isa != Isa::kPortable);
  mode.flash = BreakDownFlash(platform, model, mode.benchmark);
  return mode;
}

}  // namespace

uint64_t ModeFigures::flash_bytes() const {
  return std::accumulate(flash.begin(), flash.end(), uint64_t{0});
}

const char* Figures::cost_unit() const {
  const Cost& cost = modes[0].benchmark.invoke;
  return cost.cycles ? "modelled cycles" : cost.instructions ? "instructions" : "ns on the host";
}

Figures MeasureBothModes(const Platform& platform, const DeviceOptions& options,
                         PreparedModel& interpreted, PreparedModel& compiled,
                         std::string_view inputs) {
  return {platform,
          !inputs.empty(),
          ReadModelGraphs(interpreted),
          {Measure(platform, options, interpreted, inputs),
           Measure(platform, options, compiled, inputs)}};
}

}  // namespace midge::host
