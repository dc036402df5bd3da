/* Buffers that carry inputs from one writer (an interrupt, DMA, a task) to one reader, and never
 * deliver a torn one. No call waits, retries or masks interrupts, and none needs a port or an
 * atomic instruction. The two sides may be on different cores. */
#ifndef MIDGE_INPUT_BUFFERS_H_
#define MIDGE_INPUT_BUFFERS_H_

#include "midge/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-*): this header is C. */

/* For memory behind a data cache. Any hook may be NULL. Each gets whole lines of the buffer's own
 * memory. For DMA on a Cortex-M7, invalidate in `before_write` and in `before_read`. */
typedef struct midge_cache_hooks {
  uint32_t line_bytes; /* A power of two. */
  void (*before_write)(void* start, size_t bytes);
  void (*after_write)(void* start, size_t bytes);
  void (*before_read)(void* start, size_t bytes);
} midge_cache_hooks;

/* ---- The latest frame ---- */

/* The memory for frames of that size. `alignment` is 8, or the cache's line if that is more. */
#define MIDGE_FRAMES_BYTES(frame_bytes, alignment) \
  (((frame_bytes) + (alignment)-1) / (alignment) * (alignment)*4)

/* The fields are private. */
typedef struct midge_frames {
  uint8_t* memory_;
  size_t stride_;
  const midge_cache_hooks* cache_;
  uint32_t numbers_[4];
  uint32_t committed_, writing_;
  volatile uint32_t newer_in_pair_[2], latest_pair_, reading_pair_;
} midge_frames;

typedef struct midge_frame {
  const void* data; /* NULL before the first commit. */
  uint32_t number;  /* It counts commits from 1, so it shows repeated and skipped frames. */
} midge_frame;

/* `memory` is aligned as for MIDGE_FRAMES_BYTES. `cache` may be NULL; if not, it must last. */
midge_status midge_frames_init(midge_frames* frames, void* memory, size_t memory_bytes,
                               size_t frame_bytes, const midge_cache_hooks* cache);

/* For the writer: where to write the next frame, which may take any time. Without a commit, the
 * next begin abandons it. */
void* midge_frames_begin(midge_frames* frames);
void midge_frames_commit(midge_frames* frames);

/* For the reader: the latest whole frame. It stays unchanged until the next take, so it can be a
 * model's bound input. */
midge_frame midge_frames_take(midge_frames* frames);

/* ---- A sliding window of samples ---- */

typedef struct midge_window_config {
  /* A ring: the window, and room for all that arrives until the reader has copied it. With cache
   * hooks, its start and size are multiples of a line. At most 256 MiB. */
  void* memory;
  size_t memory_bytes;
  uint32_t sample_bytes; /* With all of its channels. */
  uint32_t window_samples;
  uint32_t hop_samples; /* From one window's start to the next one's. */
  const midge_cache_hooks* cache;
} midge_window_config;

/* The fields are private. */
typedef struct midge_window {
  midge_window_config config_;
  uint32_t capacity_, period_;
  uint32_t write_index_, pending_;
  volatile uint32_t claimed_, written_;
  uint32_t read_start_, unread_hop_, missed_;
} midge_window;

midge_status midge_window_init(midge_window* window, const midge_window_config* config);

/* For the writer: adds samples, over the oldest. */
void midge_window_push(midge_window* window, const void* samples, size_t count);
/* For DMA into the ring: where to write `count` samples, one block at a time. It is NULL if they
 * would pass the ring's end, so make the ring a whole number of blocks. */
void* midge_window_begin(midge_window* window, size_t count);
void midge_window_commit(midge_window* window);

/* For the reader: copies the oldest unread window to `samples`, or the latest if the writer has
 * overwritten that. False if there is no new one, or if the writer reached it during the copy; then
 * `samples` holds nothing of use. */
bool midge_window_next(midge_window* window, void* samples);
/* The same, but it always skips to the latest window. */
bool midge_window_latest(midge_window* window, void* samples);
/* For the reader: how many windows it has skipped or lost. */
uint32_t midge_window_missed(const midge_window* window);

/* NOLINTEND(modernize-*) */

#ifdef __cplusplus
}
#endif

#endif /* MIDGE_INPUT_BUFFERS_H_ */
