// Small tools for the twin driver, which runs on a board and so has no heap or C++ library.
#pragma once

#include <stddef.h>
#include <stdint.h>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#endif

#include "board.h"

namespace twin {

inline void PrintPart(const char* text) { board::Print(text); }
inline void PrintPart(uint32_t number) { board::PrintNumber(number); }

template <typename... Parts>
void PrintLine(Parts... parts) {
  (PrintPart(parts), ...);
  board::Print("\n");
}

template <typename... Parts>
[[noreturn]] void Fail(Parts... parts) {
  PrintLine("failed: ", parts...);
  board::Exit(1);
}

constexpr uint32_t RoundUp(uint32_t value, uint32_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

template <typename T, uint32_t kCapacity>
class List {
 public:
  T& Add(const T& item) {
    if (size_ == kCapacity) Fail("the case is too large for a list of ", kCapacity);
    return items_[size_++] = item;
  }
  void Clear() { size_ = 0; }

  [[nodiscard]] uint32_t size() const { return size_; }
  T& operator[](uint32_t index) { return items_[index]; }
  const T& operator[](uint32_t index) const { return items_[index]; }
  T* begin() { return items_; }
  T* end() { return items_ + size_; }
  [[nodiscard]] const T* begin() const { return items_; }
  [[nodiscard]] const T* end() const { return items_ + size_; }

 private:
  T items_[kCapacity] = {};
  uint32_t size_ = 0;
};

// Marsaglia's xorshift generator.
class Random {
 public:
  explicit Random(uint32_t seed) : state_(seed * 2654435761U | 1) {}

  uint32_t Next() {
    state_ ^= state_ << 13;
    state_ ^= state_ >> 17;
    state_ ^= state_ << 5;
    return state_;
  }
  uint32_t Below(uint32_t bound) { return (Next() >> 4) % bound; }
  uint8_t Byte() { return static_cast<uint8_t>(Next() >> 8); }
  void Fill(uint8_t* bytes, uint32_t count) {
    for (uint32_t i = 0; i < count; ++i) bytes[i] = Byte();
  }

 private:
  uint32_t state_;
};

// Noise that nothing may touch. A write shows afterwards; under ASan a read stops the program too.
class Guard {
 public:
  static constexpr uint32_t kBytes = 64;

  constexpr Guard() = default;
  Guard(uint8_t* start, uint32_t bytes, uint32_t seed) : start_(start), bytes_(bytes), seed_(seed) {
    Random(seed).Fill(start, bytes);
    ASAN_POISON_MEMORY_REGION(start, bytes);
  }

  // Lifts the guard, and says whether it was left alone.
  [[nodiscard]] bool Release() const {
    ASAN_UNPOISON_MEMORY_REGION(start_, bytes_);
    Random noise(seed_);
    for (uint32_t i = 0; i < bytes_; ++i) {
      if (start_[i] != noise.Byte()) return false;
    }
    return true;
  }

 private:
  uint8_t* start_ = nullptr;
  uint32_t bytes_ = 0;
  uint32_t seed_ = 0;
};

}  // namespace twin
