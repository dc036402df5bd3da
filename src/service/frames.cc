// Simpson's four-slot mechanism. The writer keeps away from the pair of slots that the reader has
// named, and within a pair from the newer slot. Three slots would need an atomic exchange.
#include <string.h>

#include "service/cache.h"
#include "service/problem.h"
#include "service/shared_word.h"

using namespace midge::service;

namespace {

constexpr uint32_t kLeastAlignment = 8;
constexpr uint32_t kNone = 4;  // Neither a slot nor a pair.

uint8_t* Prepared(const midge_frames& frames, uint32_t slot, CacheHook hook) {
  uint8_t* start = frames.memory_ + slot * frames.stride_;
  Maintain(frames.cache_, hook, start, frames.stride_);
  return start;
}

}  // namespace

midge_status midge_frames_init(midge_frames* frames, void* memory, size_t memory_bytes,
                               size_t frame_bytes, const midge_cache_hooks* cache) {
  memset(frames, 0, sizeof *frames);
  if (memory == nullptr || frame_bytes == 0 || frame_bytes > kMaxBufferBytes) {
    return StatusOf(Problem::kBufferShape);
  }
  const uint32_t line = cache != nullptr ? cache->line_bytes : 1;
  const uint32_t alignment = line > kLeastAlignment ? line : kLeastAlignment;
  const auto address = reinterpret_cast<uintptr_t>(memory);
  if (!IsMultipleOfPowerOfTwo(address, line) || !IsMultipleOfPowerOfTwo(address, alignment)) {
    return StatusOf(Problem::kBufferMisaligned, alignment);
  }
  const size_t needed = MIDGE_FRAMES_BYTES(frame_bytes, alignment);
  if (memory_bytes < needed) return StatusOf(Problem::kBufferTooSmall, needed, memory_bytes);
  frames->memory_ = static_cast<uint8_t*>(memory);
  frames->stride_ = needed / 4;
  frames->cache_ = cache;
  frames->writing_ = kNone;
  frames->latest_pair_ = kNone;
  return Success();
}

void* midge_frames_begin(midge_frames* frames) {
  if (frames->memory_ == nullptr) return nullptr;
  const uint32_t pair = 1 - Load(frames->reading_pair_);
  frames->writing_ = 2 * pair + 1 - Load(frames->newer_in_pair_[pair]);
  return Prepared(*frames, frames->writing_, &midge_cache_hooks::before_write);
}

void midge_frames_commit(midge_frames* frames) {
  const uint32_t slot = frames->writing_;
  if (frames->memory_ == nullptr || slot == kNone) return;
  Prepared(*frames, slot, &midge_cache_hooks::after_write);
  frames->writing_ = kNone;
  frames->numbers_[slot] = ++frames->committed_;
  Store(frames->newer_in_pair_[slot / 2], slot % 2);
  Store(frames->latest_pair_, slot / 2);
}

midge_frame midge_frames_take(midge_frames* frames) {
  const uint32_t pair = Load(frames->latest_pair_);
  if (frames->memory_ == nullptr || pair == kNone) return {nullptr, 0};
  Store(frames->reading_pair_, pair);
  const uint32_t slot = 2 * pair + Load(frames->newer_in_pair_[pair]);
  return {Prepared(*frames, slot, &midge_cache_hooks::before_read), frames->numbers_[slot]};
}
