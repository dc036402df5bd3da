#pragma once

namespace midge::host {

// Runs the registered command that the arguments name, and returns the exit status.
int ParseAndRun(int argc, char** argv);

}  // namespace midge::host
