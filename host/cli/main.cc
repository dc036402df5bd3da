// Parses the command line. This is the only file that includes CLI11, which is slow to compile.
#include <CLI/CLI.hpp>
#include <cstdio>
#include <new>

#include "cli/commands.h"

namespace {

using midge::host::Arguments;

constexpr int kRefused = 1, kWrongUsage = 2;

const auto kNotEmpty = [](const std::string& text) {
  return std::string(text.empty() ? "expected a path, but found an empty string" : "");
};

CLI::App& AddCommand(CLI::App& app, const char* name, const char* summary, Arguments& arguments,
                     void (*action)(const Arguments&)) {
  CLI::App& command = *app.add_subcommand(name, summary);
  command.add_option("MODEL", arguments.model, "A .tflite file")->required();
  command.add_option("--target", arguments.target, "The core; all but the host are emulated")
      ->check(CLI::IsMember(midge::host::TargetNames()))
      ->capture_default_str();
  command.add_option("--mode", arguments.mode, "How the model runs")
      ->check(CLI::IsMember({"interpret"}))
      ->capture_default_str();
  command.add_flag("--json", arguments.json, "Print the results as JSON");
  command.callback([&arguments, action] {
    if (arguments.target == "host" && !arguments.firmware_path.empty()) {
      throw CLI::ValidationError("--save-firmware needs an emulated --target, such as cortex-m4");
    }
    if (arguments.target == "host" && !arguments.compiler_flags.empty()) {
      throw CLI::ValidationError("--cflags needs an emulated --target, such as cortex-m4");
    }
    action(arguments);
  });
  return command;
}

void AddInvokeOptions(CLI::App& command, Arguments& arguments) {
  command.add_option("--input", arguments.inputs, "A .npy or raw file for each input, in order")
      ->type_name("FILE");
  command.add_option("--arena-fill", arguments.arena_fill, "The byte that the arena starts as")
      ->check(CLI::Range(0, 255));
  command
      .add_option("--max-loop-turns", arguments.max_loop_turns,
                  "The most turns that WHILE loops may take in one invoke")
      ->check(CLI::Range(1, INT32_MAX))
      ->capture_default_str();
  command.add_option("--cflags", arguments.compiler_flags,
                     "More flags for the cross-compiler, such as --cflags=\"-O2 -fno-builtin\"");
  command.add_option("--timeout", arguments.timeout_seconds, "Seconds that the emulator may run")
      ->check(CLI::Range(1, INT32_MAX))
      ->capture_default_str();
}

int ParseAndRun(int argc, char** argv) {
  Arguments arguments;
  CLI::App app("Runs, measures and checks .tflite models for microcontrollers.", "midge");
  app.set_version_flag("--version", "midge " MIDGE_VERSION);
  app.require_subcommand(0, 1);

  CLI::App& run = AddCommand(app, "run", "Run a model, and write its outputs as .npy files",
                             arguments, midge::host::Run);
  run.add_option("-o,--output-dir", arguments.output_folder, "The folder for output_K.npy")
      ->type_name("DIR")
      ->check(kNotEmpty)
      ->required();
  AddInvokeOptions(run, arguments);

  CLI::App& bench = AddCommand(app, "bench", "Measure cycles per operator, RAM, stack and flash",
                               arguments, midge::host::Bench);
  bench.add_option("--save-firmware", arguments.firmware_path, "Keep the measured firmware")
      ->type_name("ELF")
      ->check(kNotEmpty);
  AddInvokeOptions(bench, arguments);

  AddCommand(app, "check", "Say whether a model will run, and what to link for it", arguments,
             midge::host::Check);
  AddCommand(app, "plan", "Show where each byte of the arena goes", arguments, midge::host::Plan);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kWrongUsage;
  }
  if (app.get_subcommands().empty()) {
    std::fputs(app.help().c_str(), stderr);
    return kWrongUsage;
  }
  if (std::fflush(stdout) != 0) {
    std::perror("midge: cannot write to standard output");
    return kRefused;
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return ParseAndRun(argc, argv);
  } catch (const std::bad_alloc&) {
    std::fputs("midge: out of memory. Use a smaller model or fewer steps.\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "midge: %s\n", error.what());
  }
  return kRefused;
}
