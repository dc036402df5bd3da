#include "fault/record_finder.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstring>
#include <optional>
#include <set>

#include "diagnose/log_format.h"
#include "formats/serial_log.h"
#include "runtime/crc32.h"
#include "support/text.h"

namespace midge::host::fault {
namespace {

using crash::Record;

constexpr size_t kHeaderBytes = 8;
constexpr size_t kLineBytes = 4 * crash::kWordsInLine;

// The bytes from a record's start on, as far as they could be read.
struct Candidate {
  std::string bytes;
  std::string where;
};

template <typename T>
T Load(std::string_view bytes, size_t offset = 0) {
  T value = {};
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value, offset);
  return value;
}

std::string BytesOf(uint32_t word) { return {reinterpret_cast<const char*>(&word), sizeof word}; }

// The magic word also lies in code, and in the text of printed lines.
bool HasPlausibleHeader(std::string_view bytes) {
  if (bytes.size() < kHeaderBytes) return false;
  const auto header = Load<Record>(bytes);
  if (header.version == crash::kVersion) return header.bytes == sizeof(Record);
  return header.magic == crash::kSealedMagic && header.version > crash::kVersion &&
         header.version < 32 && header.bytes % 4 == 0 && header.bytes >= 64 && header.bytes < 8192;
}

std::vector<Candidate> InBinary(std::string_view file) {
  std::vector<Candidate> found;
  for (size_t at = 0; (at = file.find("MGC", at)) != std::string_view::npos; ++at) {
    const std::string_view bytes = file.substr(at, sizeof(Record));
    const auto magic = Load<uint32_t>(bytes);
    if ((magic == crash::kSealedMagic || magic == crash::kLiveMagic) && HasPlausibleHeader(bytes)) {
      found.push_back({std::string(bytes), fmt::format("offset {:#x}", at)});
    }
  }
  return found;
}

std::optional<uint32_t> HexAt(std::string_view text, size_t at, size_t digits) {
  if (at + digits > text.size()) return std::nullopt;
  uint32_t value = 0;
  for (const char digit : text.substr(at, digits)) {
    if (!std::isxdigit(static_cast<unsigned char>(digit))) return std::nullopt;
    value =
        value << 4 | static_cast<uint32_t>(digit <= '9' ? digit - '0' : (digit | ' ') - 'a' + 10);
  }
  return value;
}

// Joins the lines that midge_crash_print wrote.
class PrintedRecords {
 public:
  void Read(std::string_view line, size_t number) {
    const std::string mark = BytesOf(crash::kSealedMagic) + " ";
    for (size_t at = 0; (at = line.find(mark, at)) != std::string_view::npos; at += mark.size()) {
      const std::optional<uint32_t> offset = HexAt(line, at + mark.size(), 8);
      if (offset) Add(*offset, WordsIn(line.substr(at + mark.size() + 8)), number);
    }
  }

  std::vector<Candidate> found;

 private:
  static std::string WordsIn(std::string_view text) {
    std::string bytes;
    for (size_t at = 0; bytes.size() < kLineBytes; at += 9) {
      const std::optional<uint32_t> word = HexAt(text, at + 1, 8);
      if (!word || text[at] != ' ') break;
      bytes += BytesOf(*word);
    }
    return bytes;
  }

  void Add(uint32_t offset, const std::string& bytes, size_t number) {
    // Some terminals show each line twice.
    if (!found.empty() && offset == last_offset_ && bytes == last_bytes_) return;
    if (found.empty() || offset <= last_offset_)
      found.push_back({"", fmt::format("line {}", number)});
    if (offset == found.back().bytes.size()) found.back().bytes += bytes;
    last_offset_ = offset;
    last_bytes_ = bytes;
  }

  uint32_t last_offset_ = 0;
  std::string last_bytes_;
};

// Joins a record's bytes that the firmware printed by itself: two digits each, with or without
// spaces, and as many in each line.
class DumpedRecords {
 public:
  void Read(std::string_view line, size_t number) {
    for (const size_t stride : {size_t{2}, size_t{3}}) {
      const std::string run = LongestRun(line, stride);
      const size_t start = run.find(BytesOf(crash::kSealedMagic));
      if (start == std::string::npos) continue;
      found.push_back({run.substr(start), fmt::format("line {}", number)});
      stride_ = stride;
      width_ = run.size() - start;
      return;
    }
    if (found.empty() || found.back().bytes.size() >= sizeof(Record)) return;
    const size_t wanted = std::min(width_, sizeof(Record) - found.back().bytes.size());
    const std::string run = LongestRun(line, stride_);
    if (run.size() >= wanted) found.back().bytes += run.substr(run.size() - wanted);
  }

  std::vector<Candidate> found;

 private:
  static std::string LongestRun(std::string_view line, size_t stride) {
    std::string longest;
    for (size_t at = 0; at < line.size(); ++at) {
      std::string run;
      while (const std::optional<uint32_t> byte = HexAt(line, at, 2)) {
        run += static_cast<char>(*byte);
        const bool goes_on = stride == 2 || line.substr(at + 2, 1) == " ";
        at += goes_on ? stride : 1;
        if (!goes_on) break;
        // Zephyr and `hexdump -C` put a second space after eight bytes.
        if (stride == 3 && line.substr(at, 1) == " ") ++at;
      }
      if (run.size() >= longest.size()) longest = run;
    }
    return longest;
  }

  size_t stride_ = 2;
  size_t width_ = 0;
};

std::vector<Candidate> InText(std::string_view file) {
  PrintedRecords printed;
  DumpedRecords dumped;
  std::string line;
  size_t number = 1;
  char before = 0;
  const auto end_line = [&] {
    printed.Read(line, number);
    if (printed.found.empty()) dumped.Read(line, number);
    line.clear();
    ++number;
  };
  for (const char c : PlainLog(file)) {
    if (c != '\r' && c != '\n') line += c;
    if (c == '\r' || (c == '\n' && before != '\r')) end_line();
    before = c;
  }
  end_line();
  return printed.found.empty() ? dumped.found : printed.found;
}

// Empty if the record is good.
std::string FaultOf(std::string_view bytes, bool ignore_crc) {
  if (bytes.empty()) return "lacks its first line: start the capture before the reset";
  const auto record = Load<Record>(bytes);
  if (HasPlausibleHeader(bytes) && record.version != crash::kVersion) {
    return fmt::format("is of version {}, and this midge reads up to {}: use a newer midge",
                       record.version, crash::kVersion);
  }
  if (bytes.size() < sizeof record) {
    return fmt::format("is cut after {} of its {} bytes: print or save it again", bytes.size(),
                       sizeof record);
  }
  if (ignore_crc || record.magic == crash::kLiveMagic ||
      record.crc == Crc32(&record, offsetof(Record, crc))) {
    return "";
  }
  return "fails its CRC: print it again, check that no start-up code or boot loader uses its RAM, "
         "or read it as it is with --ignore-crc";
}

}  // namespace

Findings FindRecords(std::string_view file, bool ignore_crc) {
  std::vector<Candidate> candidates = InBinary(file);
  if (candidates.empty()) candidates = InText(file);
  Findings findings;
  std::set<std::string> seen;
  for (const Candidate& candidate : candidates) {
    const std::string fault = FaultOf(candidate.bytes, ignore_crc);
    if (!fault.empty()) {
      findings.complaints.push_back(fmt::format("the record at {} {}.", candidate.where, fault));
    } else if (seen.insert(candidate.bytes).second) {
      findings.records.push_back({Load<Record>(candidate.bytes), candidate.where});
    }
  }
  return findings;
}

std::vector<LogEntry> FindLogEntries(std::string_view file) {
  using namespace log_ring;
  std::vector<LogEntry> entries;
  const std::string mark = BytesOf(kMagic) + BytesOf(log_ring::kVersion);
  for (size_t at = 0; (at = file.find(mark, at)) != std::string_view::npos;) {
    const auto header = Load<Header>(file, at);
    at += sizeof header;
    const size_t ring_bytes = header.capacity * sizeof(Entry);
    if (at > file.size() || ring_bytes > file.size() - at) continue;
    for (uint32_t age = header.capacity; age != 0; --age) {
      const uint32_t sequence = header.written - age;
      uint32_t words[kEntryWords];
      std::memcpy(words, &file[at + sequence % header.capacity * sizeof words], sizeof words);
      const auto entry = Load<Entry>({reinterpret_cast<const char*>(words), sizeof words});
      if (entry.sequence != sequence || entry.check != CheckOf(words)) continue;
      entries.push_back({sequence, entry.time, entry.value,
                         std::string(entry.text, strnlen(entry.text, sizeof entry.text))});
    }
    at += ring_bytes;
  }
  return entries;
}

}  // namespace midge::host::fault
