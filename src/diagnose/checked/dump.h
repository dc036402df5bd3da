// The part of a dump that only the device knows: addresses, and the arena's use.
#pragma once

#include "midge/damage.h"
#include "midge/midge.h"
#include "runtime/buffer_map.h"

namespace midge {

// The longest text of a line, with its ending zero.
inline constexpr uint32_t kDumpTextBytes = 256;

// A line as far as the model decides it.
struct DumpLine {
  const char* text;
  int32_t subgraph;
  int32_t tensor;  // -1 unless the line is about one.
  Ref place;       // Where that lies, unless the map knows better.
};

// The newest record of a tensor. Null if there is none, or no map.
const Mapped* FindTensor(const midge_interpreter& interpreter, int32_t subgraph, int32_t tensor);

class DumpPrinter {
 public:
  DumpPrinter(const midge_interpreter& interpreter, midge_print_line print, void* context)
      : interpreter_(interpreter), print_(print), context_(context) {}

  // These need an interpreter that is ready.
  void PrintArena() const;
  void Print(const DumpLine& line) const;

 private:
  const midge_interpreter& interpreter_;
  midge_print_line print_;
  void* context_;
};

// For a compiled model, which carries its lines.
midge_status DumpStored(const midge_interpreter& interpreter, const DumpLine* lines, size_t count,
                        midge_print_line print, void* context);

}  // namespace midge
