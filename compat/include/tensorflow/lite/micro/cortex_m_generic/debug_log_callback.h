#pragma once

#ifdef __cplusplus
extern "C" {
#endif

typedef void (*DebugLogCallback)(const char* text);

void RegisterDebugLogCallback(DebugLogCallback callback);

#ifdef __cplusplus
}
#endif
