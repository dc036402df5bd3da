#include "target/cross_build.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

#include "support/failure.h"
#include "support/process.h"
#include "support/text.h"

namespace midge::host {
namespace {

constexpr std::string_view kCommonFlags =
    "-std=c++17 -Os -g1 -DNDEBUG -fno-exceptions -fno-rtti -fno-threadsafe-statics "
    "-ffunction-sections -fdata-sections";

// Fewer than this take too little time to need a word.
constexpr size_t kCompilationsWorthAnnouncing = 8;

void Append(std::vector<std::string>& list, const std::vector<std::string>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

void ForEachInParallel(size_t count, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  const auto drain = [&] {
    try {
      for (size_t index; (index = next++) < count;) work(index);
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min<size_t>(count, std::thread::hardware_concurrency())) {
    helpers.push_back(std::async(std::launch::async | std::launch::deferred, drain));
  }
  drain();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace

CrossBuild::CrossBuild(const Platform& platform, const std::vector<std::string>& extra_flags)
    : platform_(platform), compiler_{FindTool(platform, "gcc")} {
  for (const std::string_view flags :
       {platform.compiler_flags, platform.architecture->c_library_flags, kCommonFlags}) {
    Append(compiler_, Split(flags, " "));
  }
  // GCC picks the wrong C library if it is given two values of an option such as -mfloat-abi.
  for (const std::string& flag : extra_flags) {
    if (!StartsWith(flag, "-m") || flag.find('=') == std::string::npos) continue;
    const std::string key = flag.substr(0, flag.find('=') + 1);
    const auto is_replaced = [&](const std::string& own) { return StartsWith(own, key); };
    compiler_.erase(std::remove_if(compiler_.begin(), compiler_.end(), is_replaced),
                    compiler_.end());
  }
  Append(compiler_, extra_flags);
}

std::string CrossBuild::Link(const std::vector<std::string>& sources, const std::string& assembly) {
  std::vector<std::string> roots = sources;
  roots.emplace_back(platform_.architecture->startup_source);

  std::string elf = folder_.PathOf(fmt::format("firmware-{}.elf", link_count_++));
  Command link = {compiler_};
  Append(link.arguments, Compile(sources_.WithImplementations(roots)));
  if (!assembly.empty()) {
    Append(link.arguments, {"-I", folder_.path(), folder_.Write("data.s", assembly)});
  }
  const std::string script = fmt::format("boards/{}.ld", platform_.board);
  Unpack(script);
  Unpack("boards/sections.ld");
  Append(link.arguments, {"-nostartfiles", "-L", folder_.PathOf("boards"), "-T",
                          folder_.PathOf(script), "-Wl,--gc-sections", "-lm", "-o", elf});
  const Completion completion = Execute(link);
  if (completion.status == 0) return elf;

  // Something may be defined where no header leads, so try once more with the whole library.
  const std::vector<std::string> library = sources_.List("src/", ".cc");
  const std::set<std::string> given(sources.begin(), sources.end());
  if (std::includes(given.begin(), given.end(), library.begin(), library.end())) {
    Fail("cannot link the firmware for {}:\n{}", platform_.name, completion.output);
  }
  Append(roots, library);
  return Link(roots, assembly);
}

size_t CrossBuild::CodeBytes(const std::string& elf) const {
  const std::string table =
      ExecuteOrFail({{FindTool(platform_, "size"), "-A", "-d", elf}}, "measure the firmware");
  const std::set<std::string> in_flash = {".vectors", ".text", ".rodata", ".ARM.exidx", ".data"};
  size_t bytes = 0;
  for (const std::string& line : Split(table, "\n")) {
    const std::vector<std::string> cells = Split(line, " \t");
    if (cells.size() > 1 && in_flash.count(cells[0])) bytes += std::stoul(cells[1]);
  }
  return bytes;
}

Recipe CrossBuild::RecipeFor(const std::string& source) const {
  Recipe recipe;
  recipe.AddProgram(compiler_[0]).Add(Join(compiler_, "\n")).Add(source);
  for (const std::string& path : sources_.WithIncludes(source)) {
    recipe.Add(path).Add(sources_.Content(path));
  }
  return recipe;
}

void CrossBuild::Unpack(const std::string& path) { folder_.Write(path, sources_.Content(path)); }

std::string CrossBuild::CompileOne(const std::string& source) const {
  const std::string path = folder_.PathOf(source), object = path + ".o";
  Command compile = {compiler_};
  for (const std::string_view include_folder : kIncludeFolders) {
    Append(compile.arguments, {"-I", folder_.PathOf(include_folder)});
  }
  Append(compile.arguments, {fmt::format("-ffile-prefix-map={}/=", folder_.path()), "-pipe", "-c",
                             path, "-o", object});
  ExecuteOrFail(compile, fmt::format("compile {} for {}", source, platform_.name));
  return ReadFile(object);
}

std::vector<std::string> CrossBuild::Compile(const std::set<std::string>& sources) {
  const std::vector<std::string> paths(sources.begin(), sources.end());
  std::vector<Recipe> recipes;
  std::set<std::string> needed;
  size_t missing = 0;
  for (const std::string& path : paths) {
    if (cache_.Has(recipes.emplace_back(RecipeFor(path)))) continue;
    ++missing;
    needed.merge(sources_.WithIncludes(path));
  }
  for (const std::string& path : needed) Unpack(path);
  if (missing >= kCompilationsWorthAnnouncing) {
    fmt::print(stderr, "midge: compiling {} files for {}; later runs reuse them\n", missing,
               platform_.name);
  }

  std::vector<std::string> objects(paths.size());
  ForEachInParallel(paths.size(), [&](size_t i) {
    objects[i] = cache_.Get(recipes[i], [&] { return CompileOne(paths[i]); });
  });
  return objects;
}

}  // namespace midge::host
