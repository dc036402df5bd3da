// Follows every path from one entry point, to find its frame and its calls. Symbols do not limit
// the paths, so routines that share code or fall into one another come out right.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "stack/value.h"

namespace midge::host::stack {

struct CallSite {
  Value target;
  std::vector<Value> arguments;
  bool through_register;
};

struct Routine {
  uint32_t frame_bytes = 0;
  // By their address, and the bytes in use there. Tail calls are among them.
  std::map<std::pair<uint32_t, int32_t>, CallSite> calls;
  std::set<uint32_t> addresses;               // All that it forms or loads.
  std::map<uint32_t, std::string> obstacles;  // What leaves it without a bound, by address.
  bool allocates_on_stack = false;
  bool returns = false;
  uint32_t preserved = UINT32_MAX;  // A bit for each register that it leaves alone.
};

class Routines {
 public:
  explicit Routines(const Firmware& firmware) : firmware_(firmware) {}

  const Firmware& firmware() const { return firmware_; }
  const Routine& At(uint32_t entry);
  // Null for one that is being followed, or that lies too deep to follow now.
  const Routine* IfAvailable(uint32_t entry);

 private:
  const Firmware& firmware_;
  std::map<uint32_t, Routine> done_;
  std::set<uint32_t> in_progress_;
};

}  // namespace midge::host::stack
