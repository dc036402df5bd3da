#include "fault/explanation.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.h"

namespace midge::host::fault {
namespace {

using namespace crash;

struct CauseWords {
  std::string_view name;
  std::string_view sentence;
  std::string_view advice;
};

constexpr CauseWords kCauses[] = {
#define MIDGE_CAUSE(enumerator, name, sentence, advice) {name, sentence, advice},
#include "fault/causes.def"
#undef MIDGE_CAUSE
};

// The record may come from a later release, or from damaged RAM.
template <size_t kCount, typename Index>
std::string_view NameIn(const std::string_view (&names)[kCount], Index index) {
  return static_cast<size_t>(index) < kCount ? names[static_cast<size_t>(index)] : "unknown";
}

Match MatchFirmware(const Record& record, const Firmware& firmware) {
  if (firmware.is_arm() == (record.core == Core::kRiscV)) return Match::kDifferent;
  // Link-time optimisation may have given the name a suffix.
  const stack::Symbol* begin = firmware.FunctionAtPointer(record.begin_address);
  if (begin == nullptr || !begin->Matches("midge_crash_begin*")) return Match::kDifferent;
  if (record.firmware_end <= record.firmware_start) return Match::kUnknown;
  const size_t bytes = (size_t{record.firmware_end - record.firmware_start} + 3) / 4 * 4;
  const std::string_view content = firmware.ContentAt(record.firmware_start);
  return content.size() >= bytes && FingerprintOf(content.substr(0, bytes)) == record.firmware_hash
             ? Match::kSame
             : Match::kDifferent;
}

std::string NodeWords(uint32_t subgraph, uint32_t node) {
  return fmt::format("node {}{}", node,
                     subgraph == 0 ? "" : fmt::format(" of subgraph {}", subgraph));
}

std::string EventWords(const Event& event, bool names_model) {
  constexpr std::string_view kMoments[] = {"attached",   "run begins",  "",         "",
                                           "run pauses", "run resumes", "run ends", "state reset"};
  constexpr std::string_view kCodes[] = {"",
                                         "an invalid model",
                                         "an unsupported model",
                                         "a missing operator",
                                         "too small an arena",
                                         "bad data",
                                         "misuse",
                                         "busy",
                                         "",
                                         "a cancel",
                                         "a time-out",
                                         "a full queue",
                                         "damaged memory"};
  if (event.moment == kNote) return fmt::format("note {}", event.node);
  std::string words = names_model ? fmt::format("model {}: ", event.model) : "";
  words += NameIn(kMoments, event.moment);
  const std::string_view code = NameIn(kCodes, event.code);
  if (!code.empty()) words += fmt::format(" with {}", code);
  const bool ended_well = event.moment == MIDGE_RUN_ENDS && code.empty();
  if (ended_well || event.node == UINT16_MAX) return words;
  return words + " at " + NodeWords(event.subgraph, event.node);
}

std::string InterruptWords(const Record& record, uint32_t number) {
  constexpr std::string_view kExceptions[] = {
      "", "", "NMI", "HardFault", "MemManage",    "BusFault", "UsageFault", "SecureFault",
      "", "", "",    "SVCall",    "DebugMonitor", "",         "PendSV",     "SysTick"};
  if (record.core == Core::kRiscV) return "an interrupt, or code that had masked interrupts";
  if (number == ProcessorFault::kSomeInterrupt) return "an interrupt";
  if (number >= 16) return fmt::format("the handler of IRQ {}", number - 16);
  return fmt::format("the {} handler", kExceptions[number]);
}

class Explainer {
 public:
  Explainer(const Record& record, const Firmware& firmware, const ScratchSizes& scratch)
      : record_(record), firmware_(firmware), scratch_(scratch) {}

  Explanation Run(const CrashedModel* given) {
    constexpr std::string_view kCores[] = {"unknown",          "Armv6-M",          "Armv7-M",
                                           "Armv8-M Baseline", "Armv8-M Mainline", "RV32"};
    out_.core = NameIn(kCores, record_.core);
    CheckFirmware();
    out_.fault = ReadProcessorFault(record_, code_);
    blame_ = FindBlame(record_, out_.fault, code_);
    if (blame_.model) ChooseModel(given);
    NameNode();
    FindSource();
    PlaceAddress();
    WordCause();
    WordCulprit();
    const auto is_attached = [](const ModelState& model) { return model.parts[kPlan].bytes != 0; };
    const bool several =
        std::count_if(record_.models, record_.models + kModelCount, is_attached) > 1;
    for (const Event& event : LastEvents(record_))
      out_.events.push_back(EventWords(event, several));
    return out_;
  }

 private:
  const ModelState& state() const { return record_.models[*blame_.model]; }

  void CheckFirmware() {
    out_.elf_match = MatchFirmware(record_, firmware_);
    if (out_.elf_match == Match::kDifferent) {
      out_.warnings.emplace_back(
          "the ELF file is not the one that crashed, so no source line or variable is named. Give "
          "the very file that was flashed.");
      return;
    }
    code_ = &firmware_;
    if (out_.elf_match == Match::kUnknown) {
      out_.warnings.emplace_back(
          "the record cannot prove that this ELF file is the one that crashed. Give "
          "midge_crash_begin the firmware's build ID or code.");
    }
  }

  void ChooseModel(const CrashedModel* given) {
    if (given != nullptr) {
      out_.model_match = given->MatchWith(state(), code_);
      if (out_.model_match != Match::kDifferent) model_ = given;
      if (out_.model_match == Match::kDifferent) {
        out_.warnings.push_back(fmt::format(
            "the model is not the one that crashed, so it is not used. Give the .tflite file that "
            "the firmware {} as its model {}.",
            state().source_crc != 0 ? "had compiled" : "ran", *blame_.model));
      } else if (out_.model_match == Match::kUnknown) {
        out_.warnings.emplace_back(
            "the record cannot prove that this model is the one that crashed.");
      }
    }
    if (model_ != nullptr || code_ == nullptr || state().source_crc != 0) return;
    linked_ = CrashedModel::From(code_->ContentAt(state().parts[kFile].start));
    if (linked_ && linked_->MatchWith(state(), code_) == Match::kSame) model_ = &*linked_;
  }

  void NameNode() {
    if (!blame_.model || record_.running[*blame_.model] == 0) return;
    const ModelState& latest = state();
    if (latest.node == UINT16_MAX) return;
    out_.node = {*blame_.model, latest.subgraph, latest.node, "", ""};
    if (model_ == nullptr) return;
    out_.node->operator_name = model_->OperatorOf(latest.subgraph, latest.node);
    out_.node->tensors = model_->TensorsOf(latest.subgraph, latest.node);
  }

  void FindSource() {
    ProcessorFault& fault = out_.fault;
    if (code_ == nullptr || !fault.pc) return;
    if (fault.cause == Cause::kNullCall) fault.instruction.clear();
    if (fault.cause != Cause::kNullCall) out_.source = code_->SourceAt(*fault.pc);
    // Armv6-M does not say that a fetch failed.
    if (fault.cause == Cause::kUnknown && code_->SectionAt(*fault.pc) == nullptr) {
      fault.cause = Cause::kBadJump;
      fault.address = fault.pc;
    }
    // Inside the call, which ends where the return address points.
    const uint32_t call = *fault.return_address - 2;
    // Once a function has made a call of its own, the link register no longer shows its caller.
    if (!out_.source.empty() && code_->FunctionAround(call) == code_->FunctionAround(*fault.pc))
      return;
    out_.caller = code_->SourceAt(call);
  }

  void PlaceAddress() {
    ProcessorFault& fault = out_.fault;
    if (!fault.address) return;
    const ModelState* running = blame_.model ? &state() : nullptr;
    out_.address = DescribeAddress(*fault.address, {record_, running, model_, code_, scratch_});
    if (fault.cause != Cause::kProtected) return;
    if (out_.address.area == Area::kPlan) fault.cause = Cause::kPlanWrite;
    if (out_.address.area == Area::kBesideArena) fault.cause = Cause::kArenaGuard;
  }

  void WordCause() {
    const ProcessorFault& fault = out_.fault;
    const CauseWords& words = kCauses[static_cast<size_t>(fault.cause)];
    const std::string address =
        fault.address ? fmt::format("{:#010x}", *fault.address) : "an address";
    const char* verb = !fault.writes ? "accessed" : *fault.writes ? "wrote to" : "read";
    out_.cause = words.name;
    out_.sentence = fmt::format(fmt::runtime(words.sentence), fmt::arg("address", address),
                                fmt::arg("access", fmt::format("{} {}", verb, address)));
    out_.advice = words.advice;
    if (fault.cause == Cause::kStackOverflow && blame_.culprit == Culprit::kNode) {
      out_.sentence += fmt::format(" It had reached {} below the invoke's frame.",
                                   Counted(state().stack - *fault.sp, "byte"));
    }
  }

  void WordCulprit() {
    constexpr std::string_view kCulprits[] = {"node", "runtime", "interrupt", "other_task",
                                              "application"};
    out_.culprit = NameIn(kCulprits, blame_.culprit);
    std::string node;
    if (out_.node) {
      node = NodeWords(out_.node->subgraph, out_.node->node);
      if (!out_.node->operator_name.empty()) node += " (" + out_.node->operator_name + ")";
      if (out_.node->model != 0) node += fmt::format(" of model {}", out_.node->model);
    }
    const bool shares_stack = out_.fault.cause == Cause::kStackOverflow &&
                              blame_.culprit == Culprit::kInterrupt && !out_.fault.on_task_stack;
    const std::string bystander =
        node.empty()
            ? ""
            : fmt::format(". It had interrupted {}, which {}", node,
                          shares_stack ? "may have used most of the stack" : "is not to blame");
    switch (blame_.culprit) {
      case Culprit::kNode:
        out_.culprit_words = node;
        break;
      case Culprit::kRuntime:
        out_.culprit_words = "the runtime or a monitor, outside any node";
        break;
      case Culprit::kInterrupt:
        out_.culprit_words = InterruptWords(record_, *out_.fault.context) + bystander;
        break;
      case Culprit::kOtherTask:
        out_.culprit_words = "another task, by its stack pointer" + bystander;
        break;
      case Culprit::kApplication:
        out_.culprit_words = blame_.model ? "the application or a set-up: no model was running"
                                          : "the application: no model had the record's monitor";
        break;
    }
  }

  const Record& record_;
  const Firmware& firmware_;
  const ScratchSizes& scratch_;
  const Firmware* code_ = nullptr;  // Unless it is the wrong one.
  const CrashedModel* model_ = nullptr;
  std::optional<CrashedModel> linked_;
  Blame blame_ = {};
  Explanation out_;
};

}  // namespace

Explanation Explain(const Record& record, const Firmware& firmware, const CrashedModel* model,
                    const ScratchSizes& scratch) {
  return Explainer(record, firmware, scratch).Run(model);
}

}  // namespace midge::host::fault
