// An arena. What lasts grows from its start, and the activations, which every interpreter of the
// arena shares, lie at its end or in a second arena.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace tflite {

class SingleArenaBufferAllocator {
 public:
  SingleArenaBufferAllocator(uint8_t* arena, size_t size);

  // Null if there is no room. The alignment is a power of two.
  uint8_t* AllocatePersistentBuffer(size_t bytes, size_t alignment);

  // The smallest arena at this address that would have sufficed so far; of two, their sum.
  size_t GetUsedBytes() const;
  // Without the padding, and without what only set-up needs.
  size_t GetRequestedBytes() const { return requested_ + activation_bytes_; }
  size_t GetAllocatedCount() const { return count_; }
  size_t GetPersistentUsedBytes() const { return top_; }
  size_t GetNonPersistentUsedBytes() const { return activation_bytes_; }

  // ---- The rest is for the library. ----

  void UseSecondArena(uint8_t* arena, size_t size);
  bool has_second_arena() const { return second_ != nullptr; }
  size_t size() const { return size_; }
  uint8_t* start() const { return start_; }

  // Where the next allocation of this alignment would lie, from the start.
  size_t NextOffset(size_t alignment) const;
  // Notes that an arena of this size was needed for a while.
  void NoteNeed(size_t bytes) { peak_ = bytes > peak_ ? bytes : peak_; }
  // A multiple of 16 bytes, at a multiple of 16. Null if there is no room.
  uint8_t* ShareActivations(size_t bytes);
  // The bytes that the arena of the activations has, or must have to hold this many.
  size_t ActivationArenaSize() const { return has_second_arena() ? second_size_ : size_; }
  size_t ActivationArenaNeed(size_t bytes) const;

 private:
  uint8_t* start_;
  size_t size_;
  uint8_t* second_ = nullptr;
  size_t second_size_ = 0;
  size_t top_ = 0;
  size_t activation_bytes_ = 0;
  size_t peak_ = 0;
  size_t requested_ = 0;
  size_t count_ = 0;
};

using RecordingSingleArenaBufferAllocator = SingleArenaBufferAllocator;

}  // namespace tflite
