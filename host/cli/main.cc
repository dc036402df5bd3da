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

// Bytes in decimal or hexadecimal, or thousands of them: K and KiB are 1,024, and kB is 1,000.
std::string ToBytes(std::string& text) {
  const std::map<std::string, double> units = {
      {"", 1},       {"B", 1},     {"K", 1024},    {"k", 1024},      {"KB", 1024},
      {"KiB", 1024}, {"kB", 1000}, {"M", 1 << 20}, {"MiB", 1 << 20}, {"MB", 1e6}};
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  const auto unit = units.find(end);
  if (unit == units.end() || !(number * unit->second >= 1 && number * unit->second <= UINT32_MAX)) {
    return "expected a size such as 40000, 64K, 64kB or 0x10000, but found " + text;
  }
  text = std::to_string(static_cast<size_t>(number * unit->second));
  return "";
}

std::vector<CLI::Option*> AddCompilerOptions(CLI::App& command, Arguments& arguments) {
  return {
      command.add_option("--optimize", arguments.optimize, "What the compiler favours")
          ->check(CLI::IsMember({"balanced", "speed", "ram", "flash"}))
          ->capture_default_str(),
      command.add_option("--ram-limit", arguments.ram_limit, "Compile the fastest plan that fits")
          ->type_name("BYTES")
          ->transform(CLI::Validator(ToBytes, "")),
      command.add_flag("--keep-tensors", arguments.keep_tensors,
                       "Compile with no pass and no overlap, for tracing")};
}

CLI::App& AddCommand(CLI::App& app, const char* name, const char* summary, Arguments& arguments,
                     void (*action)(const Arguments&)) {
  CLI::App& command = *app.add_subcommand(name, summary);
  command.add_option("MODEL", arguments.model, "A .tflite file")->required();
  command.add_option("--target", arguments.target, "The core; all but the host are emulated")
      ->check(CLI::IsMember(midge::host::TargetNames()))
      ->capture_default_str();
  command.add_option("--mode", arguments.mode, "How the model runs")
      ->check(CLI::IsMember({"interpret", "compile"}))
      ->capture_default_str();
  command.add_flag("--json", arguments.json, "Print the results as JSON");
  const std::vector<CLI::Option*> compiler_options = AddCompilerOptions(command, arguments);
  command.callback([&arguments, &command, compiler_options, action] {
    if (command.get_name() == "compile") {
      if (command.count("--mode") != 0 && arguments.mode != "compile") {
        throw CLI::ValidationError("midge compile has no other --mode than compile");
      }
      arguments.mode = "compile";
    }
    for (const CLI::Option* option : compiler_options) {
      if (option->count() != 0 && arguments.mode != "compile") {
        throw CLI::ValidationError(option->get_name() + " needs --mode compile");
      }
    }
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

void AddLoopLimit(CLI::App& command, Arguments& arguments) {
  command
      .add_option("--max-loop-turns", arguments.max_loop_turns,
                  "The most turns that WHILE loops may take in one invoke")
      ->check(CLI::Range(1, INT32_MAX))
      ->capture_default_str();
}

void AddInvokeOptions(CLI::App& command, Arguments& arguments) {
  command.add_option("--input", arguments.inputs, "A .npy or raw file for each input, in order")
      ->type_name("FILE");
  command.add_option("--arena-fill", arguments.arena_fill, "The byte that the arena starts as")
      ->check(CLI::Range(0, 255));
  AddLoopLimit(command, arguments);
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
  bench.add_option("--emit", arguments.self_test_folder, "Also write a self-test for any board")
      ->type_name("DIR")
      ->check(kNotEmpty);
  AddInvokeOptions(bench, arguments);

  CLI::App& compile =
      AddCommand(app, "compile", "Write a model as stand-alone C++ sources with a C header",
                 arguments, midge::host::CompileToFolder);
  compile.add_option("-o,--output-dir", arguments.output_folder, "The folder to write")
      ->type_name("DIR")
      ->check(kNotEmpty)
      ->required();
  compile
      .add_option("--name", arguments.name,
                  "What the files and functions are called; by default the model's file name")
      ->check(midge::host::FaultOfNameOption);
  compile.add_flag("--tflm-api", arguments.tflm_api,
                   "Also write NAME_model_data.h, for code that uses tflite::MicroInterpreter");
  compile.add_flag("--force", arguments.force, "Replace files that midge did not write");
  AddLoopLimit(compile, arguments);
  compile.footer("Example: midge compile kws.tflite --target cortex-m4 -o firmware/kws");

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
