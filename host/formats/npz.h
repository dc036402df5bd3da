#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "formats/array.h"

struct zip;

namespace midge::host {

bool HasZipMagic(std::string_view file);

// What numpy.savez() and savez_compressed() write. `file` must outlive this object.
class NpzArchive {
 public:
  // Errors start with `name`.
  NpzArchive(std::string_view file, std::string name);

  const std::vector<std::string>& keys() const { return keys_; }
  bool Has(std::string_view key) const;
  Array Read(const std::string& key) const;

  // Lists the keys, and says how to choose one.
  [[noreturn]] void RefuseChoice(std::string_view fault) const;

 private:
  std::string name_;
  std::unique_ptr<zip, void (*)(zip*)> archive_;
  std::vector<std::string> keys_;
};

}  // namespace midge::host
