#pragma once

namespace tflite {

constexpr int MicroArenaBufferAlignment() { return 16; }

}  // namespace tflite
