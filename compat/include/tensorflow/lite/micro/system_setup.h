#pragma once

namespace tflite {

// A port may define it. The library's own is weak, and does nothing.
void InitializeTarget();

}  // namespace tflite
