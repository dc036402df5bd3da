// Checked mode behind TFLM's API. Only a firmware that calls EnableChecks links what this names.
#pragma once

#include "runtime/buffer_map.h"
#include "session.h"

namespace midge {
class Extension;
}

namespace midge::tflm {

struct CustomNode;

// It lies before the first guard of a custom operator's persistent buffer.
struct alignas(kArenaAlignment) GuardedBuffer {
  static constexpr uint32_t RoomFor(uint32_t bytes) {
    return uint32_t{sizeof(GuardedBuffer)} + 2 * kGuardBytes + bytes + -bytes % kArenaAlignment;
  }
  uint8_t* data() { return reinterpret_cast<uint8_t*>(this + 1) + kGuardBytes; }

  GuardedBuffer* next;
  uint32_t bytes;
  uint16_t subgraph;
  uint16_t node;
};

struct CheckSupport {
  // In place of midge::Setup. The loader calls `leave_first_guard` once it has planned.
  midge_status (*set_up)(Session& session, const midge_config& config, Extension& loader);
  uint32_t (*leave_first_guard)(Lowering& lowering, uint32_t activation_bytes);
  // Makes a persistent buffer in room of the size that GuardedBuffer asks for.
  uint8_t* (*guard)(Session& session, const CustomNode& owner, uint8_t* room, uint32_t bytes);
  // Once all memory has its final place. False, with a message, on failure.
  bool (*start)(Session& session);
  size_t (*describe)(const midge_interpreter* interpreter, char* text, size_t size);
};

}  // namespace midge::tflm
