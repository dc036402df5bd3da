// Finds crash records and log rings in a file: a record alone, a dump of RAM, or a serial log.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "diagnose/crash_format.h"

namespace midge::host::fault {

struct FoundRecord {
  crash::Record record;
  std::string where;  // "line 12" or "offset 0x140".
};

struct Findings {
  // In the file's order. One that is the same as an earlier one is left out.
  std::vector<FoundRecord> records;
  // A sentence for each record that cannot be used.
  std::vector<std::string> complaints;
};

Findings FindRecords(std::string_view file, bool ignore_crc);

struct LogEntry {
  uint32_t sequence;
  uint32_t time;
  int32_t value;
  std::string text;
};

// The whole entries of every log ring in a dump, each ring's oldest first.
std::vector<LogEntry> FindLogEntries(std::string_view file);

}  // namespace midge::host::fault
