#include "reporting.h"

namespace midge::tflm {

bool Say(const Log& log, Message message, int first, int second) {
  if (log.reporting != nullptr) log.reporting->say(log, message, first, second);
  return false;
}

bool SayOf(const Log& log, Message message, const TFLMRegistration& about, int first, int second) {
  if (log.reporting != nullptr) log.reporting->say_of(log, message, about, first, second);
  return false;
}

}  // namespace midge::tflm
