#include "fault/firmware.h"

#include "support/failure.h"
#include "support/process.h"
#include "support/text.h"
#include "target/targets.h"

namespace midge::host::fault {
namespace {

constexpr int kToolSeconds = 120;

std::string FindAddr2line(std::string objdump, bool is_arm) {
  constexpr std::string_view kName = "objdump";
  if (objdump.empty()) return FindTool(FindPlatform(is_arm ? "cortex-m4" : "rv32imc"), "addr2line");
  const size_t at = objdump.rfind(kName);
  if (at == std::string::npos) {
    Fail("no addr2line goes with {}. Give a toolchain's own objdump.", Printable(objdump));
  }
  objdump.replace(at, kName.size(), "addr2line");
  return FindUsersProgram(objdump);
}

}  // namespace

Firmware::Firmware(const std::string& path, const std::string& objdump)
    : stack::Firmware(path, objdump), path_(path), addr2line_(FindAddr2line(objdump, is_arm())) {}

std::string_view Firmware::ContentAt(uint32_t address) const {
  for (const stack::Section& section : sections()) {
    if (address - section.start < section.content.size()) {
      return section.content.substr(address - section.start);
    }
  }
  return {};
}

std::optional<Extent> Firmware::VariableAt(uint32_t address, uint32_t slack) const {
  const stack::Symbol* variable = ObjectAround(address);
  if (auto after = objects().upper_bound(address); !variable && after != objects().begin()) {
    const stack::Symbol& before = (--after)->second;
    if (address - before.end < slack) variable = &before;
  }
  if (variable == nullptr) return std::nullopt;
  return Extent{*variable, variable->name().full};
}

// After the address, each function has a line and then its place has one.
std::vector<SourceLine> Firmware::SourceAt(uint32_t address) const {
  if (FunctionAround(address) == nullptr) return {};
  const std::string wanted = fmt::format("{:#010x}", address);
  const std::string output = ExecuteOrFail(
      {{addr2line_, "-a", "-f", "-i", "-C", "--exe=" + path_, wanted}, "", kToolSeconds},
      "find a source line in " + Printable(path_));
  const std::vector<std::string> lines =
      Split(output.substr(std::min(output.find(wanted), output.size())), "\r\n");
  std::vector<SourceLine> source;
  for (size_t i = 1; i + 1 < lines.size(); i += 2) {
    if (lines[i] == "??") continue;
    const std::string place = lines[i + 1].substr(0, lines[i + 1].find(" (discriminator"));
    const bool known = !EndsWith(place, "?") && !EndsWith(place, ":0");
    source.push_back({stack::Name(lines[i]).bare, known ? place : ""});
  }
  return source;
}

std::string Firmware::InstructionAt(uint32_t address) const {
  const stack::Line* line = LineAt(address);
  if (line == nullptr || line->is_data()) return "";
  const std::string_view operands =
      line->operands.substr(0, line->operands.find_first_of(is_arm() ? "@;<" : "#<"));
  return Join(Split(fmt::format("{} {}", line->mnemonic, operands), " \t\r"), " ");
}

}  // namespace midge::host::fault
