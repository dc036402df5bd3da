#include <cstdio>
#include <exception>
#include <new>

#include "cli/parser.h"
#include "support/interrupts.h"
#include "support/text.h"

int main(int argc, char** argv) {
  try {
    midge::host::CleanUpOnSignals();
    const int status = midge::host::ParseAndRun(argc, argv);
    midge::host::YieldToInterrupt();
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
    std::perror("midge: cannot write to standard output");
  } catch (const std::bad_alloc&) {
    std::fputs("midge: out of memory. Use a smaller model or fewer steps.\n", stderr);
  } catch (const std::exception& error) {
    // Ctrl-C also ends the compiler or emulator, which is no failure to report.
    midge::host::YieldToInterrupt();
    std::fflush(stdout);
    std::fprintf(stderr, "midge: %s\n", midge::host::PrintableLines(error.what()).c_str());
  }
  return 1;
}
