// Finds the arrays of bytes in C or C++ source, as xxd -i and its like write them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace midge::host {

struct CArray {
  std::string name;  // Empty for a bare list of numbers, which is meant for an #include.
  size_t line = 1;
  std::string bytes;                   // Up to the fault, if there is one.
  std::string fault;                   // Why the rest cannot be read; empty if it can.
  bool aligned = false;                // The declaration asks for an alignment of 4 or more.
  std::vector<uint64_t> stated_sizes;  // Between its brackets, or as NAME_len or the like.
};

// `source` is UTF-8 with "\n" between lines. Of the preprocessor, only `#if 0` is followed.
std::vector<CArray> FindCArrays(std::string_view source);

}  // namespace midge::host
