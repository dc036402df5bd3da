/* Where messages go. A port may define any of these; the library's own are weak. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Receives what the default DebugLog has formatted. Its own default passes the text to the
 * callback of RegisterDebugLogCallback, or else to stderr where there is an operating system. */
void MidgeDebugLogText(const char* text);

/* For a port that defines the older DebugLog(const char* text). */
#ifdef MIDGE_TFLM_STRING_DEBUG_LOG
#define DebugLog MidgeDebugLogText
#else
void DebugLog(const char* format, va_list arguments);
#endif

int DebugVsnprintf(char* buffer, size_t size, const char* format, va_list arguments);

#ifdef __cplusplus
}
#ifndef MIDGE_TFLM_STRING_DEBUG_LOG
void DebugLog(const char* text);
#endif
#endif
