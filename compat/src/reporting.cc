#include "reporting.h"

#include "checks.h"
#include "model_access.h"
#include "ops/reason.h"

namespace midge::tflm {
namespace {

constexpr const char* kFormats[] = {
#define MIDGE_MESSAGE(name, format) format,
#include "messages.def"
#undef MIDGE_MESSAGE
};

void PrintList(const Log& log, const char* format, va_list arguments) {
  if (log.reporter != nullptr) {
    log.reporter->Report(format, arguments);
  } else {
    VMicroPrintf(format, arguments);
  }
}

void SayNow(const Log& log, Message message, int first, int second) {
  Print(log, kFormats[static_cast<int>(message)], first, second);
}

void SayNowOf(const Log& log, Message message, const TFLMRegistration& about, int first,
              int second) {
  const auto code = static_cast<tflite::BuiltinOperator>(about.builtin_code);
  const char* name = code == tflite::BuiltinOperator_CUSTOM && about.custom_name != nullptr
                         ? about.custom_name
                         : tflite::EnumNameBuiltinOperator(code);
  Print(log, kFormats[static_cast<int>(message)], name, first, second);
}

void Explain(const Session& session, const midge_status& status) {
  if (status.reason == static_cast<uint16_t>(Reason::kMissingOperator)) return ListMissing(session);
  if (status.reason == static_cast<uint16_t>(Reason::kCustomFailed)) {
    Model model = OpenModel(session.model);
    const char* tag = NameOfNode(model, status.subgraph, status.node);
    Print(session.log, "Node %s (number %d) failed to invoke with status %d", tag,
          static_cast<int>(status.node), static_cast<int>(status.found));
    return;
  }
  char text[384];
  const bool damaged = status.code == MIDGE_MEMORY_DAMAGED && session.checks != nullptr;
  if (damaged) {
    session.checks->describe(&session.interpreter, text, sizeof text);
  } else {
    midge_describe(&session.interpreter, &status, text, sizeof text);
  }
  const char* start = status.code == MIDGE_ARENA_TOO_SMALL       ? "Failed to allocate tensors"
                      : status.code == MIDGE_BAD_DATA || damaged ? "Invoke() failed"
                                                                 : "AllocateTensors() failed";
  Print(session.log, "%s: %s", start, text);
}

}  // namespace

void Print(const Log& log, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  PrintList(log, format, arguments);
  va_end(arguments);
}

const Reporting kReporting = {PrintList, SayNow, SayNowOf, Explain, WarnOfVersions, InvokeProfiled};

}  // namespace midge::tflm
