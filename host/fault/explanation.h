// All that `midge fault` says of one record.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fault/address_words.h"
#include "fault/blame.h"
#include "fault/crashed_model.h"
#include "fault/processor_fault.h"

namespace midge::host::fault {

struct RunningNode {
  size_t model;
  uint32_t subgraph;
  uint32_t node;
  std::string operator_name;  // These two are empty without the model.
  std::string tensors;
};

struct Explanation {
  std::string_view core;
  std::string_view cause;  // Its name in causes.def.
  std::string sentence;
  std::string advice;
  std::string_view culprit;  // "node", "runtime", "interrupt", "other_task" or "application".
  std::string culprit_words;
  std::optional<RunningNode> node;  // It is to blame only if the culprit says so.

  ProcessorFault fault;
  std::vector<SourceLine> source;
  std::vector<SourceLine> caller;
  AddressWords address;
  std::vector<std::string> events;

  Match elf_match = Match::kUnknown;
  Match model_match = Match::kUnknown;
  std::vector<std::string> warnings;
};

// With a null model, it takes the one in the ELF file, if that has it.
Explanation Explain(const crash::Record& record, const Firmware& firmware,
                    const CrashedModel* model, const ScratchSizes& scratch);

}  // namespace midge::host::fault
