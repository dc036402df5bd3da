// What each set-up on the host needs: memory, an arena that is large enough, and its sentence.
#pragma once

#include <cstdlib>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "midge/midge.h"
#include "model/model.h"

namespace midge::host {

// Aligned as an arena is, and of the exact size, so that the sanitizers see any access past it.
class AlignedBytes {
 public:
  AlignedBytes() = default;
  explicit AlignedBytes(size_t size);
  explicit AlignedBytes(std::string_view content);

  char* data() const { return data_.get(); }
  size_t size() const { return size_; }
  std::string_view view() const { return {data(), size_}; }

 private:
  struct Free {
    void operator()(char* memory) const { std::free(memory); }
  };

  std::unique_ptr<char, Free> data_;
  size_t size_ = 0;
};

// `file` must be aligned to 4 bytes.
Model ModelIn(std::string_view file);

// Calls `set_up` with ever larger arenas, from `first_size` on, until its size is not what fails.
midge_status GrowArena(AlignedBytes& arena, size_t first_size,
                       const std::function<midge_status()>& set_up);

// The library's sentence, safe to print.
std::string Describe(const midge_interpreter& interpreter, const midge_status& status);

}  // namespace midge::host
