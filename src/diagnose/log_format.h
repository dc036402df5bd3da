// Version 1 of the log ring, which `midge fault` also finds in a dump of RAM.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "diagnose/crash_format.h"
#include "midge/log.h"

namespace midge::log_ring {

inline constexpr uint32_t kMagic = 'M' | 'G' << 8 | 'L' << 16 | 'G' << 24;
inline constexpr uint32_t kVersion = 1;

// The entries follow it. Each goes to its sequence number modulo the capacity, a power of two.
struct Header {
  uint32_t magic;
  uint32_t version;
  uint32_t capacity;
  uint32_t written;
  uint32_t drained;
};

inline constexpr size_t kEntryWords = 12;

struct Entry {
  uint32_t sequence;
  uint32_t time;
  int32_t value;
  char text[MIDGE_LOG_TEXT_BYTES];  // Filled up with zeros.
  uint32_t check;                   // Fails for an entry that is half written, or that was damaged.
};
static_assert(sizeof(Header) + sizeof(Entry) == 4 * MIDGE_LOG_WORDS(1));

inline uint32_t CheckOf(const uint32_t (&words)[kEntryWords]) {
  return crash::Fingerprint(words, words + kEntryWords - 1);
}

}  // namespace midge::log_ring
