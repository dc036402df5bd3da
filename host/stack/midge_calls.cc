#include "stack/midge_calls.h"

#include "runtime/resolver.h"
#include "stack/scan.h"

namespace midge::host::stack {
namespace {

using Rule = PointerRule;
using Patterns = std::vector<const char*>;

constexpr const char* kKernel = "*(midge::Call&)";
constexpr const char* kPrepare = "*(midge::Node&)";

Patterns operator+(Patterns first, const Patterns& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// clang-format off
std::vector<Rule> RuntimeRules() {
  const Patterns plain_loops = {"midge::RunUnobserved", "midge::InvokeObserved"};
  const Patterns monitored_loops = {"midge::RunMonitored", "midge::RunSlice", "midge::InvokeFor"};
  return {
      {{"midge::Scope::LowerNodes"}, {kPrepare}},
      {{"midge::Scope::OpenNode"}, {"midge::*::Resolve"}},
      {{"midge::Lowering::New*", "midge::Lowering::Forgive"}, {"midge::*::BeforeMemory"}},
      {{"midge::Scope::Define", "midge::Scope::Admit", "midge::Scope::ReadResult"}, {"midge::*::OnTensor"}},
      {{"midge::Lowering::Finish"}, {"midge::*::PlanActivations"}},
      {{"midge::Sharer::*", "midge::PlanRegions"}, {"midge::*(midge::Buffers)"}},
      {{"midge::Lowering::Evaluate"}, {kKernel}, Rule::kInScope},
      {{"midge::VisitCode", "midge::VisitMissing"}, {"*(void*, midge::MissingOperator const&)"}},
      {plain_loops + monitored_loops, {kKernel}},
      {plain_loops, {"midge::RunMonitored"}},
      {monitored_loops + Patterns{"midge::InvokeObserved"}, {"*(void*, midge_step const*)"}, Rule::kCallbacks},
      {monitored_loops + Patterns{"midge::Tell", "midge::AttachMonitor", "midge::End", "midge::Cancel*"},
       {"*(midge_monitor*, midge_event*)"}, Rule::kCallbacks},
  };
}

std::vector<Rule> DiagnosticRules() {
  return {
      {{"midge_crash_print", "midge_stack_print", "midge_log_drain", "midge::log_ring::*Send*"},
       {"*(void*, char const*)"}, Rule::kCallbacks},
      {{"midge::DumpPrinter::*", "midge::Line::*", "midge::Begin", "midge::OnTensor", "midge::End", "midge::Trace", "midge_dump"},
       {"*(void*, char const*)"}, Rule::kCallbacks},
      {{"midge::Walker::*", "midge::VisitModelLines"}, {"*(void*, midge::DumpLine const&)"}},
      {{"midge::MapBuilder::PlanActivations"}, {"midge::*::Place(midge::Lowering&)"}},
      {{"midge::Checker::*"}, {"midge::Begin", "midge::OnTensor", "midge::End", "midge::tflm::Inspect"}},
      {{"midge::FindUnwritten", "midge_find_unwritten"}, {"midge::Reset", "midge::tflm::*(midge_interpreter&)"}},
      {{"midge_log_write", "midge::log_ring::LogMoment", "midge::service::Ticks", "midge::service::Take"}, {"*()"}, Rule::kCallbacks},
  };
}

std::vector<Rule> ServiceRules() {
  const Patterns worker = {"midge::service::DoWork", "midge::service::Choose", "midge::service::Load",
                           "midge::service::Answer*", "midge::service::Finish", "midge::service::Deliver",
                           "midge::service::Abandon"};
  const Patterns requests = {"midge::service::WriteInputs", "midge::service::ReadOutputs", "midge::service::PrepareUpdate"};
  const Patterns frames = {"midge::service::Maintain", "midge::service::Prepared", "midge_frames_*", "midge_window_*"};
  const Patterns describers = {"midge::service::ForEachTensor", "midge::service::BytesOf", "midge::service::Check*",
                               "midge::service::CompareTensors", "midge::service::OverlapOf", "midge::service::LayoutOf"};
  return {
      {{"midge::service::*", "midge_service_*", "midge_lock*", "midge_unlock"}, {}, Rule::kPorts},
      {worker, {"*(void*, midge_run*, unsigned *)", "*(void*, midge_run*)"}},
      {worker + Patterns{"midge::service::CheckSetUp", "midge::service::WriteInputs"},
       {"midge::*(void[*])", "tflite::MicroInterpreter::AsModel*(void[*])"}},
      {describers + requests, {"midge::*(void const**)", "tflite::MicroInterpreter::AsModel*(void const**)"}},
      {worker + requests, {"*(midge_request*)", "*(midge_request*, midge_model)", "*(midge_request*, midge_status const*)"},
       Rule::kCallbacks},
      {frames, {"*(void*, unsigned int)"}, Rule::kCallbacks},
  };
}

std::vector<Rule> TflmRules() {
  const Patterns allocation = {"tflite::MicroInterpreter::Allocate*", "midge::tflm::Load", "midge::tflm::LoadOrRestore*"};
  const Patterns listing = {"midge::tflm::Lister::*", "midge::tflm::ListMissing", "midge::tflm::WarnOfVersions"};
  const Patterns loading = {"midge::tflm::Loader::*", "midge::tflm::LoadModel*"};
  return {
      {{"midge::tflm::Say"}, {"midge::tflm::SayNow"}},
      {{"midge::tflm::SayOf"}, {"midge::tflm::SayNowOf"}},
      {{"midge::tflm::Explain", "midge::tflm::LoadCompiled"}, {"midge::tflm::Explain", "midge_describe_damage"}},
      {{"midge::tflm::CustomNodes::ReportError"}, {"midge::tflm::PrintList"}},
      {{"midge::tflm::Print", "midge::tflm::PrintList"}, {"*::Report(char const*, *)"}},
      {{"MidgeDebugLogText"}, {"*(char const*)"}, Rule::kCallbacks},
      {{"midge::tflm::LoadCompiled"}, {"*_tflm::Init"}},
      {allocation, {"midge::tflm::*(midge::tflm::Session&)"}},
      {{"tflite::MicroInterpreter::~MicroInterpreter"}, {"midge::tflm::CustomNodes::Free"}},
      {{"midge::tflm::ResetAll", "tflite::MicroInterpreter::Reset"}, {"midge::tflm::CustomNodes::Reset"}},
      {{"tflite::MicroInterpreter::InvokeWithCare"}, {"midge::tflm::InvokeProfiled"}},
      {{"tflite::ResetState", "tflite::MicroInterpreter::Reset*Variable*", "midge::tflm::CustomNodes::InvokeSubgraph"}, {kKernel}},
      {{"midge::tflm::Events::*", "midge::tflm::InvokeProfiled*"}, {"*::BeginEvent", "*::EndEvent"}},
      {loading + listing + Patterns{"midge::tflm::FindRegistration"}, {"*::FindVersion", "*::custom_support", "*::history"}},
      {{"tflite::MicroMutableOpResolver::FindOp", "tflite::AllOpsResolver::FindOp"},
       {"tflite::MicroMutableOpResolver::FindVersion", "tflite::AllOpsResolver::FindVersion"}},
      {{"tflite::MicroContext::*", "tflite::micro::Get*", "tflite::micro::Create*", "tflite::Calculate*"}, ContextFunctions()},
      {{"tflite::MicroOpResolver::FindVersion"}, {"*::FindOp"}},
      {listing, {"midge::tflm::Lister::*(midge::MissingOperator const&, *)"}},
      {{"midge::tflm::LoadModel"}, {"midge::tflm::SetUp"}},
      {{"midge::tflm::Loader::PlanActivations"}, {"midge::MapBuilder::LeaveFirstGuard"}},
      {{"midge::tflm::CheckedLoader::Resolve"}, {"midge::tflm::Loader::Resolve"}},
      {{"midge::tflm::CheckedLoader::Place"}, {"midge::tflm::Loader::PlanActivations"}},
      {{"midge::tflm::Settle"}, {"midge::tflm::Start"}},
      {{"midge::tflm::CustomNodes::AllocatePersistentBuffer"}, {"midge::tflm::Guard"}},
      {{"midge::tflm::Loader::Prepare"}, {"*::FindOp"}},
      {{"midge::tflm::Loader::Place"}, {"*(midge::tflm::Session&, midge::tflm::Placement&)"}},
      {{"midge::tflm::Loader::PlanActivations"}, {"*::PlanInRegions"}},
      {{"midge::tflm::Loader::Finish"}, {"midge::tflm::WarnOfVersions"}},
      {{"midge::tflm::Loader::PrepareUnusual"}, {"midge::tflm::CustomNodes::Start"}},
      {{"midge::tflm::CustomNodes::Start", "midge::tflm::CustomNodes::InitAndPrepare"},
       {"*(TfLiteContext*, char const*, unsigned int)", "*(TfLiteContext*, TfLiteNode*)"}, Rule::kCallbacks},
      {{"midge::tflm::CustomNodes::Run"}, {"*(TfLiteContext*, TfLiteNode*)"}, Rule::kCallbacks},
      {{"midge::tflm::CustomNodes::Reset", "midge::tflm::CustomNodes::Free"}, {"*(TfLiteContext*, void*)"}, Rule::kCallbacks},
      {{"midge::tflm::Connect::*"},
       {"*::AllocatePersistentBuffer", "*::RequestScratchBufferInArena", "midge::tflm::CustomNodes::Get*",
        "*::AllocateTempTfLiteTensor", "*::external_context"}},
  };
}
// clang-format on

}  // namespace

std::vector<const char*> ContextFunctions() {
  return {"midge::tflm::Connect::*",
          "midge::tflm::CustomNodes::Allocate*",
          "midge::tflm::CustomNodes::Request*",
          "midge::tflm::CustomNodes::Get*",
          "midge::tflm::CustomNodes::Num*",
          "midge::tflm::CustomNodes::ReportError",
          "midge::tflm::CustomNodes::InvokeSubgraph",
          "midge::tflm::CustomNodes::external_context",
          "midge::tflm::CustomNodes::graph"};
}

const std::vector<PointerRule>& PointerRules() {
  static const std::vector<Rule> all = [] {
    std::vector<Rule> rules;
    for (const auto& more : {RuntimeRules(), DiagnosticRules(), ServiceRules(), TflmRules()}) {
      rules.insert(rules.end(), more.begin(), more.end());
    }
    return rules;
  }();
  return all;
}

bool IsKernel(const Symbol& function) { return function.name().parameters == "(midge::Call&)"; }
bool IsPrepare(const Symbol& function) { return function.name().parameters == "(midge::Node&)"; }

bool ResetsState(const Symbol& function) {
  return IsOneOf(function.name().bare,
                 {"midge::Reset", "midge::ResetAndLeave", "tflite::ResetState"});
}

bool FillsState(const Symbol& kernel) { return kernel.Matches("midge::portable::Fill"); }

bool KeepsToItsScope(const Symbol& function) {
  return function.name().IsMidges() &&
         !function.MatchesAny({"midge::tflm::*", "midge::service::*", "midge::Lowering::*",
                               "midge::Scope::*", "midge::Node::*", "midge::Flow::*",
                               "midge::MapBuilder::*"});
}

bool HasFoldingFunction(const Firmware& firmware) {
  return std::any_of(
      firmware.functions().begin(), firmware.functions().end(),
      [](const auto& entry) { return entry.second.name().bare == "midge::Lowering::Evaluate"; });
}

std::optional<uint32_t> CallLimit(const Symbol& function, const SetUpPaths& paths) {
  // An operator for TFLM may have subgraphs too, and is itself prepared at the deepest level.
  if (function.name().bare == "midge::tflm::CustomNodes::Lower") return kMaxNesting + 1;
  if (function.name().bare != "midge::Flow::Inline") return std::nullopt;
  return paths.nests ? kMaxNesting : 0;
}

bool IsRuledOut(const Symbol& caller, const Symbol& callee, const SetUpPaths& paths) {
  // Other ways to set up have other arenas, or always work on the stack.
  return (!paths.folds && callee.name().bare == "midge::Lowering::Evaluate") ||
         (!paths.outgrows_arena && caller.name().bare == "midge_setup" &&
          callee.name().bare == "midge::LowerOnStack");
}

bool RunsConstructors(const Symbol& function) {
  return function.name().bare == "board::RunMain" || function.name().bare == "__libc_init_array";
}

bool IsInvoke(const Symbol& function) {
  return function.MatchesAny({"midge::Invoke*", "midge_invoke*", "midge::service::DoWork",
                              "tflite::MicroInterpreter::Invoke*"});
}

}  // namespace midge::host::stack
