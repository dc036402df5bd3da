#include "target/emulator.h"

#include "support/failure.h"
#include "support/text.h"

namespace midge::host {

Command EmulatorCommand(const Platform& platform, const std::string& elf, const std::string& folder,
                        int timeout_seconds) {
  std::vector<std::string> arguments =
      Split(fmt::format("-M {} {} -display none -monitor none -serial none "
                        "-semihosting-config enable=on,target=native -kernel",
                        platform.board, platform.emulator_flags),
            " ");
  arguments.insert(arguments.begin(), FindProgram(platform.architecture->emulator,
                                                  platform.architecture->emulator_packages));
  arguments.push_back(elf);
  return {arguments, folder, timeout_seconds};
}

void RequireCleanExit(const Platform& platform, const Command& command,
                      const Completion& completion) {
  if (completion.timed_out) {
    Fail("the emulated {} was still running after {} s. Allow more time with --timeout.",
         platform.name, command.timeout_seconds);
  }
  if (completion.status != 0) {
    Fail("the emulated {} stopped with status {}: {}", platform.name, completion.status,
         Join(Split(completion.output, "\n"), "; "));
  }
}

}  // namespace midge::host
