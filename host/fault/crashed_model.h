// A .tflite file, held against what a crash record says of the model that ran.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "analysis/host_set_up.h"
#include "diagnose/crash_format.h"
#include "fault/firmware.h"

namespace midge::host::fault {

enum class Match { kSame, kDifferent, kUnknown };

// Of the whole words.
uint32_t FingerprintOf(std::string_view bytes);

// It needs no set-up, so it also serves a model that only the firmware can run.
class CrashedModel {
 public:
  // Nothing if it is no .tflite file.
  static std::optional<CrashedModel> From(std::string_view file);

  std::string_view file() const { return file_.view(); }

  // `code` may be null.
  Match MatchWith(const crash::ModelState& state, const Firmware* code) const;

  // Such as "CONV_2D" or "custom MyOp". Empty if there is no such node.
  std::string OperatorOf(uint32_t subgraph, uint32_t node) const;
  // Such as "reads tensor 3 (int8 1x8); writes tensor 4 (int8 1x2)".
  std::string TensorsOf(uint32_t subgraph, uint32_t node) const;
  // Which constant holds that byte of the file; empty if none does.
  std::string ConstantAt(uint32_t offset) const;

 private:
  explicit CrashedModel(std::string_view file) : file_(file) {}

  AlignedBytes file_;
};

}  // namespace midge::host::fault
