// Builds an object in an arena.
#pragma once

#include <new>

#include "tensorflow/lite/micro/arena_allocator/single_arena_buffer_allocator.h"

namespace midge::tflm {

// Builds an allocator at the start of the arena that it manages; null if it does not fit.
template <typename Allocator, typename... Rest>
Allocator* BuildInOwnArena(uint8_t* arena, size_t size, Rest... rest) {
  uint8_t* place = tflite::SingleArenaBufferAllocator(arena, size)
                       .AllocatePersistentBuffer(sizeof(Allocator), alignof(Allocator));
  if (place == nullptr) return nullptr;
  auto* allocator = new (place) Allocator(arena, size, rest...);
  allocator->arena().AllocatePersistentBuffer(sizeof(Allocator), alignof(Allocator));
  return allocator;
}

}  // namespace midge::tflm
