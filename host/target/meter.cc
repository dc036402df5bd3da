#include "target/meter.h"

#include <sstream>

#include "support/failure.h"
#include "support/process.h"
#include "support/text.h"
#include "target/emulator.h"
#include "target/source_tree.h"

namespace midge::host {
namespace {

// QEMU 9 dropped version 1 of the plugin interface, and earlier releases lack version 2.
int PluginVersion(const std::string& emulator) {
  const std::string text = ExecuteOrFail({{emulator, "--version"}}, "ask QEMU for its version");
  const size_t digits = text.find_first_of("0123456789");
  return digits != std::string::npos && std::stoi(text.substr(digits)) >= 9 ? 2 : 1;
}

std::string BuildPlugin(const std::string& emulator, const BuildCache& cache) {
  const SourceTree tree = SourceTree::Embedded();
  const std::vector<std::string> files = tree.List("host/target/meter/", "");
  Recipe recipe;
  recipe.AddProgram(emulator);
  for (const std::string& path : files) recipe.Add(tree.Content(path));

  return cache.Get(recipe, [&] {
    const ScratchFolder folder;
    Command compile = {{FindProgram("cc", "gcc"), "-std=c11", "-O2", "-flto", "-shared", "-fPIC",
                        "-fvisibility=hidden",
                        fmt::format("-DPLUGIN_VERSION={}", PluginVersion(emulator)), "-o",
                        folder.PathOf("meter.so")}};
    for (const std::string& path : files) {
      const std::string written = folder.Write(path, tree.Content(path));
      if (EndsWith(path, ".c")) compile.arguments.push_back(written);
    }
    ExecuteOrFail(compile, "compile the cycle meter");
    return ReadFile(folder.PathOf("meter.so"));
  });
}

std::string Disassemble(const Platform& platform, const std::string& elf) {
  Command objdump = {{FindTool(platform, "objdump"), "-d", elf}};
  for (const std::string_view flags :
       {platform.architecture->objdump_flags, platform.objdump_flags}) {
    for (const std::string& flag : Split(flags, " ")) objdump.arguments.push_back(flag);
  }
  return ExecuteOrFail(objdump, "disassemble the firmware");
}

}  // namespace

MeteredRun RunUnderMeter(const Platform& platform, const std::string& elf, const BuildCache& cache,
                         int timeout_seconds) {
  const ScratchFolder folder;
  Command command = EmulatorCommand(platform, elf, folder.path(), timeout_seconds);
  // A copy, because a comma in the cache's path would end QEMU's option.
  folder.Write("meter.so", ReadFile(BuildPlugin(command.arguments[0], cache)));
  folder.Write("listing.txt", Disassemble(platform, elf));
  command.arguments.emplace_back("-plugin");
  command.arguments.push_back(fmt::format("./meter.so,core={}", platform.name));

  const Completion completion = Execute(command);
  RequireCleanExit(platform, command, completion);

  MeteredRun run = {{}, completion.output};
  std::istringstream lines(ReadFile(folder.PathOf("regions.txt")));
  for (Region region; lines >> region.instructions >> region.cycles;) run.regions.push_back(region);
  return run;
}

}  // namespace midge::host
