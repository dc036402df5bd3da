#include <fmt/core.h>

#include "cli/model_options.h"
#include "cli/printing.h"
#include "cli/stack_printing.h"
#include "stack/curve.h"
#include "stack/headroom.h"
#include "stack/scan.h"
#include "support/output_files.h"
#include "support/text.h"

namespace midge::host {
namespace {

[[noreturn]] void Misspelt(const char* option, const std::string& text, const char* form) {
  throw UsageError(fmt::format("{} takes {}, not '{}'", option, form, Printable(text)));
}

std::pair<std::string, uint32_t> NameAndNumber(const char* option, const std::string& text,
                                               const char* form, uint32_t least) {
  const size_t equals = text.rfind('=');
  const std::string digits = equals != std::string::npos ? text.substr(equals + 1) : "";
  const auto number = stack::NumberIn(digits);
  if (!number || *number < least || equals == 0 || digits[0] == '-') Misspelt(option, text, form);
  return {text.substr(0, equals), *number};
}

void WarnIfTight(size_t used, size_t size, const std::string& more) {
  if (!IsTight(used, size)) return;
  fmt::print(
      stderr,
      "midge: warning: {} of {} bytes is more than {}% of the stack; give it at least {}.{}\n",
      Grouped(used), Grouped(size), MIDGE_STACK_WARNING_PERCENT, Grouped(RecommendedStack(used)),
      more.empty() ? "" : " " + more);
}

class StackCommand : public Subcommand {
 public:
  StackCommand()
      : Subcommand("stack", "Prove a firmware's worst-case stack, or draw a measured one",
                   "midge stack firmware.elf\n"
                   "midge stack firmware.elf --root inference_task --rtos freertos --size 2K\n"
                   "midge stack --measured serial.log --svg stack.svg") {
    Add("ELF", &elf_, "The linked firmware, with its symbols").Path("FILE");
    Add("--root", &query_.roots, "Start here, not at the entry point").ValueName("FUNCTION");
    Add("--calls", &calls_, "A function that CALLER reaches through a pointer")
        .ValueName("CALLER=FUNCTION");
    Add("--recursion", &recursions_, "At most N calls of it are under way at once")
        .ValueName("FUNCTION=N");
    Add("--assume", &assumptions_, "Its need, with all that it calls").ValueName("FUNCTION=BYTES");
    Add("--interrupt", &interrupts_, "A handler that runs on this stack")
        .ValueName("HANDLER[=PRIORITY]");
    Add("--rtos", &rtos_, "Add what a context switch saves on a task's stack")
        .OneOf({"freertos", "zephyr"});
    Add("--context-bytes", &context_bytes_,
        "The same for another RTOS, beyond the core's own frame")
        .Bytes();
    Add("--stack-usage", &query_.usage_paths, ".su files or their folder, if not beside the ELF")
        .Path("PATH");
    Add("--size", &size_, "The stack's size: warn past 80% of it, and fail past it").Bytes();
    Add("--any-model", &query_.any_model, "For any model and arena, not only the firmware's own");
    Add("--objdump", &query_.objdump, "GNU objdump for the firmware's processor").Path("PROGRAM");
    Add("--measured", &log_, "A serial log with midge_stack_print's output").Path("LOG");
    Add("--svg", &svg_, "Draw the measured curve in this file").Path("FILE");
    AddForceFlag(*this, output_.force);
    AddJsonFlag(*this, json_);
    AddRule([this] { CheckMode(); });
    AddRule([this] { ReadQuery(); });
  }

  Outcome Run() override { return elf_.empty() ? ShowMeasured() : Prove(); }

 private:
  void CheckMode() const {
    if (elf_.empty() == log_.empty()) throw UsageError("pass either an ELF file or --measured LOG");
    if (log_.empty() && !svg_.empty())
      throw UsageError("--svg draws a log, so it needs --measured");
    for (const char* option :
         {"--root", "--calls", "--recursion", "--assume", "--interrupt", "--rtos",
          "--context-bytes", "--stack-usage", "--size", "--any-model", "--objdump"}) {
      if (elf_.empty() && Given(option))
        throw UsageError(fmt::format("{} needs an ELF file", option));
    }
  }

  void ReadQuery() {
    for (const std::string& text : calls_) {
      const size_t equals = text.find('=');
      if (equals == 0 || equals == std::string::npos) Misspelt("--calls", text, "CALLER=FUNCTION");
      query_.hints.calls.emplace_back(text.substr(0, equals), text.substr(equals + 1));
    }
    for (const std::string& text : recursions_) {
      query_.hints.recursions.push_back(
          NameAndNumber("--recursion", text, "FUNCTION=N, with N at least 1", 1));
    }
    for (const std::string& text : assumptions_) {
      query_.hints.assumptions.push_back(NameAndNumber("--assume", text, "FUNCTION=BYTES", 0));
    }
    for (const std::string& text : interrupts_) {
      if (text.find('=') == std::string::npos) {
        query_.interrupts.emplace_back(text, std::nullopt);
      } else {
        query_.interrupts.emplace_back(
            NameAndNumber("--interrupt", text, "HANDLER or HANDLER=PRIORITY", 0));
      }
    }
    if (!rtos_.empty()) query_.rtos = rtos_ == "zephyr" ? Rtos::kZephyr : Rtos::kFreeRtos;
    if (Given("--context-bytes")) query_.context_bytes = context_bytes_;
  }

  Outcome Prove() const {
    const StackBound bound = BoundStack(elf_, query_);
    json_ ? PrintJson(BoundJson(bound)) : PrintText(BoundText(bound));
    if (!bound.bytes) {
      fmt::print(stderr, "midge: the stack has no bound: {}\n", Printable(bound.problems.front()));
      return Outcome::kFailed;
    }
    if (!Given("--size")) return Outcome::kDone;
    WarnIfTight(*bound.bytes, size_, *bound.bytes > size_ ? "It can overflow." : "");
    return *bound.bytes > size_ ? Outcome::kFailed : Outcome::kDone;
  }

  Outcome ShowMeasured() {
    const MeasuredStack stack = ReadMeasuredStack(ReadFile(log_));
    if (!svg_.empty()) {
      output_.inputs = {log_};
      const std::string svg = fmt::format("<!-- {} -->\n{}", kOwnFileMark, StackCurveSvg(stack));
      output_.Write({{svg_, svg}});
    }
    json_ ? PrintJson(MeasuredJson(stack)) : PrintText(MeasuredText(stack));
    if (stack.used < stack.size) {
      WarnIfTight(stack.used, stack.size, DeepestPlace(stack));
      return Outcome::kDone;
    }
    fmt::print(stderr,
               "midge: no paint is left, so the stack overflowed or was never painted. {}\n",
               DeepestPlace(stack));
    return Outcome::kFailed;
  }

  std::string elf_, log_, svg_, rtos_;
  std::vector<std::string> calls_, recursions_, assumptions_, interrupts_;
  uint32_t context_bytes_ = 0, size_ = 0;
  bool json_ = false;
  StackQuery query_;
  OutputFiles output_;
};

const Registration kStack(Make<StackCommand>);

}  // namespace
}  // namespace midge::host
