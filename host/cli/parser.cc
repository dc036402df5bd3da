// This is the only file that includes CLI11, which is slow to compile.
#include "cli/parser.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>

#include "cli/printing.h"
#include "cli/subcommand.h"
#include "support/interrupts.h"
#include "support/text.h"

namespace midge::host {
namespace {

constexpr int kWrongUsage = 2;

void Declare(Option& option, CLI::App& command) {
  CLI::Option* declared = std::visit(
      [&](auto* variable) {
        if constexpr (std::is_same_v<decltype(variable), bool*>) {
          return command.add_flag(option.names, *variable, option.help);
        } else {
          return command.add_option(option.names, *variable, option.help);
        }
      },
      option.variable);
  declared->required(option.required);
  if (option.show_default) declared->capture_default_str();
  if (!option.value_name.empty()) declared->type_name(option.value_name);
  if (!option.choices.empty()) declared->check(CLI::IsMember(option.choices));
  if (option.range) declared->check(CLI::Range(option.range->first, option.range->second));
  for (const Option::Validator& validator : option.validators) {
    declared->transform(CLI::Validator(validator, ""));
  }
  declared->each([&option](const std::string&) { option.given = true; });
}

std::string Footer(const std::string& example) {
  return "Example:\n  " + Join(Split(example, "\n"), "\n  ");
}

using Commands = std::vector<std::unique_ptr<Subcommand>>;

void RequireKnownCommand(const std::string& word, const Commands& commands) {
  std::vector<std::string> names;
  for (const auto& command : commands) names.push_back(command->name());
  if (StartsWith(word, "-") || std::count(names.begin(), names.end(), word) != 0) return;
  throw UsageError("\"" + Printable(word) + "\" is no command. The commands are " +
                   Join(names, ", "));
}

// An option that takes a list also takes a positional argument that follows it.
std::string RemedyForMissingArgument(const Commands& commands) {
  for (const auto& command : commands) {
    bool lacks_positional = false;
    for (const Option& option : command->options()) {
      lacks_positional |= option.required && !option.given && !StartsWith(option.names, "-");
      const bool is_list = std::holds_alternative<std::vector<std::string>*>(option.variable);
      if (lacks_positional && option.given && is_list) {
        return ". Put it before " + option.names + ", which takes all the words that follow";
      }
    }
  }
  return "";
}

Outcome RunWithRules(Subcommand& command) {
  for (const auto& rule : command.rules()) rule();
  try {
    return command.Run();
  } catch (const UsageError&) {
    throw;
  } catch (const std::exception& error) {
    YieldToInterrupt();
    if (command.Given("--json")) PrintFailureAsJson(error.what());
    throw;
  }
}

}  // namespace

int ParseAndRun(int argc, char** argv) {
  const Commands commands = Registration::MakeAll();
  CLI::App app("Runs, measures and checks .tflite models for microcontrollers.", "midge");
  app.set_version_flag("--version", "midge " MIDGE_VERSION);
  app.require_subcommand(0, 1);
  app.footer(Footer("midge check model.tflite --target cortex-m4 --ram 64K\nmidge check --help"));
  for (const auto& command : commands) {
    CLI::App& declared = *app.add_subcommand(command->name(), command->summary());
    declared.footer(Footer(command->example()));
    for (Option& option : command->options()) Declare(option, declared);
  }

  try {
    if (argc > 1) RequireKnownCommand(argv[1], commands);
    app.parse(argc, argv);
    for (const auto& command : commands) {
      if (app.got_subcommand(command->name())) return static_cast<int>(RunWithRules(*command));
    }
  } catch (const CLI::RequiredError& error) {
    app.exit(CLI::ValidationError(error.what() + RemedyForMissingArgument(commands)));
    return kWrongUsage;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kWrongUsage;
  } catch (const UsageError& error) {
    app.exit(CLI::ValidationError(error.what()));
    return kWrongUsage;
  }
  std::fputs(app.help().c_str(), stderr);
  return kWrongUsage;
}

}  // namespace midge::host
