// Runs one invoke in slices. Each is a region of the meter.
#include "metered.h"
#include "program.h"

extern "C" const uint32_t bench_slice_cycles;

int main() {
  static midge_config config;
  static midge_run run;
  metered::Configure(config);
  metered::Require(program::SetUp(config));
  metered::FillInputs();
  const midge_model model = program::Model();
  for (;;) {
    meter_begin();
    const midge_status status = model.calls->invoke_for(model.instance, &run, bench_slice_cycles);
    meter_end();
    if (status.code == MIDGE_PAUSED) continue;
    metered::Require(status);
    return 0;
  }
}
