// What a port may define for itself. Each of these gives way to the application's own.
#undef MIDGE_TFLM_STRING_DEBUG_LOG

#include "format.h"
#include "tensorflow/lite/micro/cortex_m_generic/debug_log_callback.h"
#include "tensorflow/lite/micro/debug_log.h"
#include "tensorflow/lite/micro/micro_time.h"
#include "tensorflow/lite/micro/system_setup.h"

#if defined(__linux__) || defined(__APPLE__) || defined(_WIN32)
#include <stdio.h>
#include <time.h>
#define MIDGE_HAS_SYSTEM 1
#else
#define MIDGE_HAS_SYSTEM 0
#endif

#if defined(__ZEPHYR__)
#include <zephyr/sys/printk.h>
#elif defined(ESP_PLATFORM)
#include <stdio.h>
#endif

#if defined(__ICCARM__)
#define MIDGE_WEAK __weak
#else
#define MIDGE_WEAK __attribute__((weak))
#endif

namespace {

DebugLogCallback log_callback = nullptr;

}  // namespace

MIDGE_WEAK void RegisterDebugLogCallback(DebugLogCallback callback) { log_callback = callback; }

MIDGE_WEAK void MidgeDebugLogText(const char* text) {
  if (log_callback != nullptr) return log_callback(text);
#if defined(__ZEPHYR__)
  printk("%s", text);
#elif MIDGE_HAS_SYSTEM || defined(ESP_PLATFORM)
  fputs(text, stderr);
#endif
}

MIDGE_WEAK int DebugVsnprintf(char* buffer, size_t size, const char* format, va_list arguments) {
  return midge::tflm::Format(buffer, size, format, arguments);
}

MIDGE_WEAK void DebugLog(const char* format, va_list arguments) {
  char text[MIDGE_HAS_SYSTEM ? 4096 : 416];
  DebugVsnprintf(text, sizeof text, format, arguments);
  MidgeDebugLogText(text);
}

namespace tflite {

MIDGE_WEAK void InitializeTarget() {}

#if MIDGE_HAS_SYSTEM
MIDGE_WEAK uint32_t ticks_per_second() { return CLOCKS_PER_SEC; }
MIDGE_WEAK uint32_t GetCurrentTimeTicks() { return static_cast<uint32_t>(clock()); }
#else
MIDGE_WEAK uint32_t ticks_per_second() { return 0; }
MIDGE_WEAK uint32_t GetCurrentTimeTicks() { return 0; }
#endif

}  // namespace tflite
