#pragma once

#include <stdarg.h>
#include <stddef.h>

namespace tflite {

template <typename... Arguments>
constexpr int Unused(const Arguments&... /*arguments*/) {
  return 0;
}

}  // namespace tflite

// These two add a line ending.
void MicroPrintf(const char* format, ...);
void VMicroPrintf(const char* format, va_list arguments);
int MicroSnprintf(char* buffer, size_t size, const char* format, ...);
int MicroVsnprintf(char* buffer, size_t size, const char* format, va_list arguments);

#ifdef TF_LITE_STRIP_ERROR_STRINGS
#define MicroPrintf(...) static_cast<void>(::tflite::Unused(__VA_ARGS__))
#define VMicroPrintf(...) static_cast<void>(::tflite::Unused(__VA_ARGS__))
#define MicroSnprintf(...) ::tflite::Unused(__VA_ARGS__)
#define MicroVsnprintf(...) ::tflite::Unused(__VA_ARGS__)
#endif
