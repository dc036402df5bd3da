#include "compare/trace_log.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <map>

#include "runtime/crc32.h"
#include "support/failure.h"
#include "support/text.h"

namespace midge::host {
namespace {

constexpr std::string_view kMarker = "midge-trace/";
constexpr std::string_view kFormat = "midge-trace/1";
constexpr size_t kLongestLine = 512;

std::optional<int64_t> Integer(std::string_view text, int base) {
  int64_t value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value, base);
  return error == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

// The words of the line that `text` starts with, or none if its checksum is wrong.
std::vector<std::string> CheckedWords(std::string_view text) {
  const size_t end = text.substr(0, kLongestLine).find(" #");
  if (end == std::string_view::npos) return {};
  if (Integer(text.substr(end + 2, 8), 16) != int64_t{Crc32(text.data(), end)}) return {};
  return Split(text.substr(0, end), " ");
}

// A line's KEY=VALUE words. One that is absent reads as zero.
class Fields {
 public:
  explicit Fields(const std::vector<std::string>& words) {
    for (const std::string& word : words) {
      const size_t equals = word.find('=');
      if (equals != std::string::npos) values_[word.substr(0, equals)] = word.substr(equals + 1);
    }
  }

  int32_t Decimal(const char* key) {
    return static_cast<int32_t>(Integer(values_[key], 10).value_or(0));
  }
  uint32_t Hex(const char* key) {
    return static_cast<uint32_t>(Integer(values_[key], 16).value_or(0));
  }
  float Real(const char* key) {
    const uint32_t bits = Hex(key);
    float value = 0;
    std::memcpy(&value, &bits, sizeof value);
    return value;
  }

 private:
  std::map<std::string, std::string> values_;
};

void AddLine(const std::vector<std::string>& words, std::vector<TracedInvoke>& invokes) {
  Fields fields(words);
  const std::optional<int64_t> number = Integer(words[1], 10);
  const bool begins = words[1] == "begin", ends = words[1] == "end";
  if (!begins && !ends && !(number && *number >= 0 && *number < INT32_MAX)) return;

  // Any line may be the first that survived of its invoke.
  const auto goes_back = [&](const TracedInvoke& last) {
    return number && !last.tensors.empty() && *number <= last.tensors.back().number;
  };
  if (begins || invokes.empty() || invokes.back().line_count || goes_back(invokes.back())) {
    invokes.emplace_back().has_start = begins || number == 0;
  }
  TracedInvoke& invoke = invokes.back();
  if (begins) {
    invoke.model_crc = fields.Hex("model");
  } else if (ends) {
    invoke.line_count = fields.Decimal("lines");
    invoke.status = fields.Decimal("status");
  } else {
    invoke.tensors.push_back({*number, fields.Decimal("subgraph"), fields.Decimal("node"),
                              fields.Decimal("tensor"), fields.Decimal("type"),
                              static_cast<uint32_t>(fields.Decimal("bytes")), fields.Hex("crc"),
                              fields.Real("min"), fields.Real("max"), fields.Real("sum")});
  }
}

}  // namespace

size_t TracedInvoke::LostLines() const {
  const int64_t numbered = tensors.empty() ? 0 : tensors.back().number + 1;
  return static_cast<size_t>(std::max(line_count.value_or(0), numbered)) - tensors.size();
}

TraceLog ReadTraceLog(std::string_view text, const std::string& name) {
  TraceLog log;
  for (size_t at = text.find(kMarker); at != std::string_view::npos;
       at = text.find(kMarker, at + 1)) {
    const std::vector<std::string> words = CheckedWords(text.substr(at));
    if (words.size() < 2) {
      ++log.damaged_lines;
    } else if (words[0] != kFormat) {
      Fail("{} holds a {} trace, and this midge reads {}. Use the release that built the firmware.",
           name, Printable(words[0]), kFormat);
    } else {
      AddLine(words, log.invokes);
    }
  }
  return log;
}

}  // namespace midge::host
