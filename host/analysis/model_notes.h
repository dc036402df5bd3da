// What a model's file says about itself, apart from its graphs.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace midge::host {

struct ModelNotes {
  struct Entry {
    std::string name;
    size_t bytes = 0;
  };
  struct Signature {
    std::string key;
    uint32_t subgraph = 0;
  };

  // Each is empty if the file does not say.
  std::string description;
  std::string converter_version;    // TensorFlow's.
  std::string min_runtime_version;  // TensorFlow Lite's.

  std::vector<Entry> metadata;
  std::vector<Signature> signatures;
  std::vector<std::string> faults;  // Of these parts, most of which set-up never reads.
};

// Keeps the first 256 entries and signatures. `file` must be aligned to 4 bytes.
ModelNotes ReadModelNotes(std::string_view file);

}  // namespace midge::host
