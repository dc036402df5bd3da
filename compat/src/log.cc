// The library keeps these whatever its own build says; an application's macro strips their uses.
#undef MIDGE_TFLM_STRING_DEBUG_LOG
#undef TF_LITE_STRIP_ERROR_STRINGS

#include "tensorflow/lite/micro/debug_log.h"
#include "tensorflow/lite/micro/micro_log.h"

namespace {

void Log(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  DebugLog(format, arguments);
  va_end(arguments);
}

}  // namespace

void DebugLog(const char* text) { Log("%s", text); }

void VMicroPrintf(const char* format, va_list arguments) {
  DebugLog(format, arguments);
  Log("\r\n");
}

void MicroPrintf(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  VMicroPrintf(format, arguments);
  va_end(arguments);
}

int MicroVsnprintf(char* buffer, size_t size, const char* format, va_list arguments) {
  return DebugVsnprintf(buffer, size, format, arguments);
}

int MicroSnprintf(char* buffer, size_t size, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = DebugVsnprintf(buffer, size, format, arguments);
  va_end(arguments);
  return length;
}
