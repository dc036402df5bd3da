#pragma once

#include <string>
#include <vector>

#include "support/process.h"
#include "target/targets.h"

namespace midge::host {

// The QEMU command that runs a firmware. The firmware opens files in `folder`, and what it prints
// is the command's output.
Command EmulatorCommand(const Platform& platform, const std::string& elf, const std::string& folder,
                        int timeout_seconds);

// Fails unless the firmware exited with status 0.
void RequireCleanExit(const Platform& platform, const Command& command,
                      const Completion& completion);

}  // namespace midge::host
