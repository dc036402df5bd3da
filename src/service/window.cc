// A ring that the writer overwrites without asking. It announces each block before writing it, so
// the reader can tell afterwards whether its copy is whole.
//
// Positions count samples modulo `period_`, a multiple of the capacity near 2^31. So a position
// names the same place in the ring however often it has wrapped.
#include <string.h>

#include "service/cache.h"
#include "service/problem.h"
#include "service/shared_word.h"

using namespace midge::service;

namespace {

constexpr uint32_t kLongestPeriod = uint32_t{1} << 31;

uint32_t Advanced(const midge_window& window, uint32_t position, uint32_t samples) {
  const uint32_t sum = position + samples;
  return sum >= window.period_ ? sum - window.period_ : sum;
}

uint32_t Distance(const midge_window& window, uint32_t from, uint32_t to) {
  return to >= from ? to - from : to + window.period_ - from;
}

uint8_t* Prepared(const midge_window& window, uint32_t index, size_t count, CacheHook hook) {
  const midge_window_config& config = window.config_;
  uint8_t* start = static_cast<uint8_t*>(config.memory) + size_t{index} * config.sample_bytes;
  Maintain(config.cache, hook, start, count * config.sample_bytes);
  return start;
}

void CopyOut(const midge_window& window, uint32_t start, uint8_t* to) {
  uint32_t index = start % window.capacity_;
  for (uint32_t left = window.config_.window_samples; left != 0; index = 0) {
    const uint32_t count = left < window.capacity_ - index ? left : window.capacity_ - index;
    const size_t bytes = size_t{count} * window.config_.sample_bytes;
    memcpy(to, Prepared(window, index, count, &midge_cache_hooks::before_read), bytes);
    to += bytes;
    left -= count;
  }
}

bool IsOverwritten(const midge_window& window, uint32_t start) {
  return Distance(window, start, Load(window.claimed_)) > window.capacity_;
}

bool Read(midge_window& window, void* samples, bool latest) {
  if (window.capacity_ == 0) return false;
  const uint32_t hop = window.config_.hop_samples;
  // The next window starts `unread_hop_` after the last one, which may be past all that is written.
  const uint32_t arrived = Distance(window, window.read_start_, Load(window.written_));
  const uint32_t awaited = window.unread_hop_ + window.config_.window_samples;
  if (arrived < awaited) return false;

  uint32_t start = Advanced(window, window.read_start_, window.unread_hop_);
  if (latest || IsOverwritten(window, start)) {
    const uint32_t skipped = (arrived - awaited) / hop;
    start = Advanced(window, start, skipped * hop);
    window.missed_ += skipped;
  }
  window.read_start_ = start;
  window.unread_hop_ = hop;
  CopyOut(window, start, static_cast<uint8_t*>(samples));
  Fence();
  if (!IsOverwritten(window, start)) return true;
  ++window.missed_;
  return false;
}

}  // namespace

midge_status midge_window_init(midge_window* window, const midge_window_config* config) {
  memset(window, 0, sizeof *window);
  const uint64_t needed = uint64_t{config->window_samples} * config->sample_bytes;
  const uint64_t hop_bytes = uint64_t{config->hop_samples} * config->sample_bytes;
  if (config->memory == nullptr || config->memory_bytes > kMaxBufferBytes || needed == 0 ||
      needed > kMaxBufferBytes || hop_bytes == 0 || hop_bytes > kMaxBufferBytes) {
    return StatusOf(Problem::kBufferShape);
  }
  if (config->memory_bytes < needed) {
    return StatusOf(Problem::kBufferTooSmall, static_cast<size_t>(needed), config->memory_bytes);
  }
  const uintptr_t edges = reinterpret_cast<uintptr_t>(config->memory) | config->memory_bytes;
  if (config->cache != nullptr && !IsMultipleOfPowerOfTwo(edges, config->cache->line_bytes)) {
    return StatusOf(Problem::kBufferMisaligned, config->cache->line_bytes);
  }
  window->config_ = *config;
  window->capacity_ = static_cast<uint32_t>(config->memory_bytes / config->sample_bytes);
  window->period_ = kLongestPeriod / window->capacity_ * window->capacity_;
  return Success();
}

void* midge_window_begin(midge_window* window, size_t count) {
  if (count == 0 || count > window->capacity_ - window->write_index_) return nullptr;
  window->pending_ = static_cast<uint32_t>(count);
  // An abandoned block may be half written, so its claim stands.
  const uint32_t written = Load(window->written_);
  if (window->pending_ > Distance(*window, written, Load(window->claimed_))) {
    Store(window->claimed_, Advanced(*window, written, window->pending_));
    Fence();
  }
  return Prepared(*window, window->write_index_, count, &midge_cache_hooks::before_write);
}

void midge_window_commit(midge_window* window) {
  const uint32_t count = window->pending_;
  if (count == 0) return;
  Prepared(*window, window->write_index_, count, &midge_cache_hooks::after_write);
  window->pending_ = 0;
  window->write_index_ += count;
  if (window->write_index_ == window->capacity_) window->write_index_ = 0;
  Store(window->written_, Advanced(*window, Load(window->written_), count));
}

void midge_window_push(midge_window* window, const void* samples, size_t count) {
  const auto* from = static_cast<const uint8_t*>(samples);
  while (count != 0 && window->capacity_ != 0) {
    const size_t room = window->capacity_ - window->write_index_;
    const size_t block = count < room ? count : room;
    const size_t bytes = block * window->config_.sample_bytes;
    memcpy(midge_window_begin(window, block), from, bytes);
    midge_window_commit(window);
    from += bytes;
    count -= block;
  }
}

bool midge_window_next(midge_window* window, void* samples) {
  return Read(*window, samples, false);
}

bool midge_window_latest(midge_window* window, void* samples) {
  return Read(*window, samples, true);
}

uint32_t midge_window_missed(const midge_window* window) { return window->missed_; }
