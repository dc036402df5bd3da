#include "cli/subcommand.h"

#include <algorithm>
#include <cstdlib>
#include <map>

#include "support/text.h"

namespace midge::host {
namespace {

const Registration* last_registration = nullptr;

// Bytes in decimal or hexadecimal, or thousands of them: K and KiB are 1,024, and kB is 1,000.
std::string ToBytes(std::string& text) {
  const std::map<std::string, double> units = {
      {"", 1},       {"B", 1},     {"K", 1024},    {"k", 1024},      {"KB", 1024},
      {"KiB", 1024}, {"kB", 1000}, {"M", 1 << 20}, {"MiB", 1 << 20}, {"MB", 1e6}};
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  const auto unit = units.find(*end == ' ' ? end + 1 : end);
  if (unit == units.end() || !(number * unit->second >= 1 && number * unit->second <= UINT32_MAX)) {
    return "expected a size such as 40000, 64K, 64kB or 0x10000, but found " + text;
  }
  // 32.3kB is 32,300 bytes, though the nearest double falls just short.
  constexpr double kRoundingError = 1e-5;
  text = std::to_string(static_cast<size_t>(number * unit->second + kRoundingError));
  return "";
}

}  // namespace

Option& Option::Required() {
  required = true;
  return *this;
}

Option& Option::ShowDefault() {
  show_default = true;
  return *this;
}

Option& Option::ValueName(std::string name) {
  value_name = std::move(name);
  return *this;
}

Option& Option::Path(std::string name) {
  return ValueName(std::move(name)).Check([](const std::string& text) {
    return text.empty() ? "expected a path, but found an empty string" : "";
  });
}

Option& Option::Bytes() { return ValueName("BYTES").Check(ToBytes); }

Option& Option::OneOf(std::vector<std::string> words) {
  choices = std::move(words);
  return *this;
}

Option& Option::Range(int64_t least, int64_t most) {
  range = {least, most};
  return *this;
}

Option& Option::Check(Validator validator) {
  validators.push_back(std::move(validator));
  return *this;
}

Subcommand::Subcommand(std::string name, std::string summary, std::string example)
    : name_(std::move(name)), summary_(std::move(summary)), example_(std::move(example)) {}

Subcommand::~Subcommand() = default;

Option& Subcommand::Add(std::string names, OptionVariable variable, std::string help) {
  return options_.emplace_back(Option{std::move(names), variable, std::move(help)});
}

void Subcommand::AddRule(std::function<void()> rule) { rules_.push_back(std::move(rule)); }

bool Subcommand::Given(const std::string& name) const {
  return std::any_of(options_.begin(), options_.end(), [&](const Option& option) {
    const std::vector<std::string> names = Split(option.names, ",");
    return option.given && std::count(names.begin(), names.end(), name) != 0;
  });
}

Registration::Registration(Factory make) noexcept : make_(make), next_(last_registration) {
  last_registration = this;
}

std::vector<std::unique_ptr<Subcommand>> Registration::MakeAll() {
  std::vector<std::unique_ptr<Subcommand>> commands;
  for (const Registration* each = last_registration; each != nullptr; each = each->next_) {
    commands.push_back(each->make_());
  }
  std::sort(commands.begin(), commands.end(),
            [](const auto& a, const auto& b) { return a->name() < b->name(); });
  return commands;
}

}  // namespace midge::host
