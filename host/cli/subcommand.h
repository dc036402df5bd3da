// How a command declares itself. Each is a class in <name>_command.cc, which ends with a
// Registration; plan_command.cc is a short example. parser.cc hands the declarations to CLI11.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

namespace midge::host {

// Ends a command with exit status 2, and points at --help.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A flag sets a bool, and a vector takes any number of values.
using OptionVariable = std::variant<bool*, int*, uint32_t*, uint64_t*, double*, std::string*,
                                    std::vector<std::string>*>;

struct Option {
  // Returns why the text is no valid value, or nothing. It may rewrite the text.
  using Validator = std::function<std::string(std::string& text)>;

  Option& Required();
  Option& ShowDefault();
  Option& ValueName(std::string name);  // What --help calls the value.
  Option& Path(std::string name);       // ValueName, and refuses an empty string.
  Option& Bytes();                      // 40000, 64K, 64kB or 0x10000.
  Option& OneOf(std::vector<std::string> words);
  Option& Range(int64_t least, int64_t most);  // Of a whole number.
  Option& Check(Validator validator);

  std::string names;  // "-o,--output-dir", or "MODEL" for a positional argument.
  OptionVariable variable;
  std::string help;
  bool required = false;
  bool show_default = false;
  std::string value_name = {};
  std::vector<std::string> choices = {};
  std::optional<std::pair<int64_t, int64_t>> range = {};
  std::vector<Validator> validators = {};
  bool given = false;  // Set by the parser.
};

// The exit status of a command that has printed its results. A thrown Failure also gives 1.
enum class Outcome { kDone = 0, kFailed = 1 };

class Subcommand {
 public:
  // `example` is one or more whole command lines.
  Subcommand(std::string name, std::string summary, std::string example);
  virtual ~Subcommand();
  Subcommand(const Subcommand&) = delete;
  Subcommand& operator=(const Subcommand&) = delete;

  virtual Outcome Run() = 0;

  // The variable must live as long as the command, and holds the default.
  Option& Add(std::string names, OptionVariable variable, std::string help);
  // Runs after parsing and before Run. It throws a UsageError if options do not go together.
  void AddRule(std::function<void()> rule);
  // Whether the command line had this option, by any of its names.
  bool Given(const std::string& name) const;

  const std::string& name() const { return name_; }
  const std::string& summary() const { return summary_; }
  const std::string& example() const { return example_; }
  std::deque<Option>& options() { return options_; }
  const std::vector<std::function<void()>>& rules() const { return rules_; }

 private:
  std::string name_, summary_, example_;
  std::deque<Option> options_;
  std::vector<std::function<void()>> rules_;
};

// One of these at namespace scope adds a command: const Registration kPlan(Make<PlanCommand>);
class Registration {
 public:
  using Factory = std::unique_ptr<Subcommand> (*)();
  explicit Registration(Factory make) noexcept;

  // In the order of their names.
  static std::vector<std::unique_ptr<Subcommand>> MakeAll();

 private:
  Factory make_;
  const Registration* next_;
};

template <typename Derived>
std::unique_ptr<Subcommand> Make() {
  return std::make_unique<Derived>();
}

}  // namespace midge::host
