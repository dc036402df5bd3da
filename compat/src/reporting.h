// How the library speaks. Nothing here links a string; reporting.cc holds them all.
#pragma once

#include "tensorflow/lite/micro/micro_interpreter.h"

namespace midge::tflm {

enum class Message : uint8_t {
#define MIDGE_MESSAGE(name, format) name,
#include "messages.def"
#undef MIDGE_MESSAGE
};

struct Reporting {
  void (*print)(const Log& log, const char* format, va_list arguments);
  void (*say)(const Log& log, Message message, int first, int second);
  // For a message that starts with an operator's name.
  void (*say_of)(const Log& log, Message message, const TFLMRegistration& about, int first,
                 int second);
  void (*explain)(const Session& session, const midge_status& status);
  void (*warn_of_versions)(const Session& session);
  // An event's tag is an operator's name, so without strings there are no events.
  midge_status (*invoke_profiled)(Session& session);
};

// Both return false.
bool Say(const Log& log, Message message, int first = 0, int second = 0);
bool SayOf(const Log& log, Message message, const TFLMRegistration& about, int first = 0,
           int second = 0);

void Print(const Log& log, const char* format, ...);
void ListMissing(const Session& session);
void WarnOfVersions(const Session& session);
midge_status InvokeProfiled(Session& session);

}  // namespace midge::tflm
