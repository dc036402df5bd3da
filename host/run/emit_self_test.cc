#include "run/emit_self_test.h"

#include <fmt/core.h>

#include <cctype>

#include "analysis/stored_nodes.h"
#include "run/device_program.h"
#include "run/on_host.h"
#include "support/text.h"

namespace midge::host {
namespace {

constexpr char kDataSource[] = "generated/self_test_data.cc";
constexpr char kPublicHeader[] = "host/target/firmware/self_test.h";

// The last zero keeps the array from being empty.
std::string ByteList(std::string_view bytes) {
  std::string text;
  for (size_t i = 0; i < bytes.size(); ++i) {
    text += (i % 24 == 0 ? "\n" : "") + std::to_string(static_cast<uint8_t>(bytes[i])) + ",";
  }
  return text + "0";
}

// Keeps only what can mean nothing in a string literal.
std::string StepName(const ModelFacts& facts, const StepFacts& step) {
  std::string name = step.kernel;
  if (step.node != StepFacts::kNoNode) {
    const NodeFacts& node = facts.nodes[step.node];
    name = fmt::format("node {} {} {}", NodeNumber(node), node.name, step.kernel);
  }
  for (char& character : name) {
    const bool plain = std::isalnum(static_cast<unsigned char>(character)) != 0 ||
                       std::string_view(" .:").find(character) != std::string_view::npos;
    if (!plain) character = '_';
  }
  return name;
}

std::string DataSource(const PreparedModel& model, std::string_view inputs) {
  PreparedModel reference(model.name(), model.file(),
                          {Isa::kPortable, 0, model.options().max_loop_turns});
  const Feed feed = inputs.empty() ? MadeUpFeed(reference) : Feed{1, false, std::string(inputs)};
  std::string names;
  for (const StepFacts& step : model.facts().steps) {
    names += fmt::format("\n    \"{}\",", StepName(model.facts(), step));
  }
  return fmt::format(R"(#include "target/firmware/self_test_data.h"

namespace self_test {{

alignas(16) static const uint8_t kModel[] = {{{model}}};
alignas(16) static uint8_t arena[{arena_bytes} + 1];
midge_config config = {{kModel, sizeof kModel - 1, {{}}, arena, {arena_bytes}, {{0, 0, {turns}, false}}}};
const uint8_t kInputs[] = {{{inputs}}};
const uint8_t kExpected[] = {{{expected}}};
const char* const kStepNames[] = {{{names} nullptr}};
uint32_t step_ticks[{steps} + 1];
const uint32_t kStepCount = {steps};

}}  // namespace self_test
)",
                     fmt::arg("model", ByteList(model.image() ? "" : model.file())),
                     fmt::arg("arena_bytes", model.facts().arena_bytes),
                     fmt::arg("turns", model.options().max_loop_turns),
                     fmt::arg("inputs", ByteList(feed.bytes)),
                     fmt::arg("expected", ByteList(RunOnHost(reference, feed))),
                     fmt::arg("names", names), fmt::arg("steps", model.facts().steps.size()));
}

std::string CMakeLists(const Platform& platform, const std::set<std::string>& sources) {
  return fmt::format(R"(# {} for {}. Link midge_self_test, and call what self_test.h declares.
add_library(midge_self_test STATIC
  {})
target_compile_features(midge_self_test PRIVATE cxx_std_17)
target_include_directories(midge_self_test PUBLIC host/target/firmware PRIVATE include src host)
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  target_compile_options(midge_self_test PRIVATE -fno-exceptions -fno-rtti -ffunction-sections
                         -fdata-sections)
endif()
)",
                     kSelfTestMark, platform.name, Join({sources.begin(), sources.end()}, "\n  "));
}

}  // namespace

std::map<std::string, std::string> EmitSelfTest(const Platform& platform,
                                                const PreparedModel& model,
                                                std::string_view inputs) {
  SourceTree tree = SourceTree::Embedded();
  Program roots = ProgramFor(platform, model, tree);
  // The operator table names every operator, which a linker that drops nothing must then find.
  if (!model.image()) {
    for (std::string& path : tree.List("src/", ".cc")) roots.push_back(std::move(path));
  }
  if (model.image()) {
    // Only the emulated boards have a section for the weights.
    const std::string all = "generated/models.cc";
    tree.Add(all, "#define MIDGE_WEIGHTS_PLACE\n" + tree.Content(all));
  }
  tree.Add(kDataSource, DataSource(model, inputs));
  roots.insert(roots.end(), {kDataSource, "host/target/firmware/self_test.cc"});

  const std::set<std::string> sources = tree.WithImplementations(roots);
  std::set<std::string> paths = {kPublicHeader};
  for (const std::string& source : sources) paths.merge(tree.WithIncludes(source));
  std::map<std::string, std::string> files = {{"CMakeLists.txt", CMakeLists(platform, sources)}};
  for (const std::string& path : paths) {
    files[path] = fmt::format("/* {}. */\n{}", kSelfTestMark, tree.Content(path));
  }
  return files;
}

}  // namespace midge::host
