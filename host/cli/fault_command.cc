#include <fmt/core.h>

#include <algorithm>

#include "analysis/model_file.h"
#include "cli/model_options.h"
#include "cli/printing.h"
#include "fault/explanation.h"
#include "fault/record_finder.h"
#include "support/failure.h"
#include "support/files.h"
#include "support/text.h"

namespace midge::host::fault {
namespace {

// Each takes a few runs of the toolchain, and a device that is stuck in resets makes thousands.
constexpr size_t kMostRecords = 64;
constexpr size_t kMostComplaints = 8;

// A label, and its lines wrapped at spaces.
std::string Paragraph(std::string_view label, const std::vector<std::string>& lines) {
  constexpr size_t kIndent = 11, kColumns = 100;
  std::string text;
  for (const std::string& line : lines) {
    std::string row;
    const auto end_row = [&] {
      text += fmt::format("{:{}}{}\n", text.empty() ? label : "", kIndent, row);
      row.clear();
    };
    for (const std::string& word : Split(line, " ")) {
      if (!row.empty() && kIndent + row.size() + 1 + word.size() > kColumns) end_row();
      row += (row.empty() ? "" : " ") + word;
    }
    if (!row.empty()) end_row();
  }
  return text;
}

std::vector<std::string> SourceLines(const std::vector<SourceLine>& source) {
  std::vector<std::string> lines;
  lines.reserve(source.size());
  for (const SourceLine& line : source) {
    lines.push_back(
        Printable(fmt::format("{}{}{}{}", lines.empty() ? "" : "inlined in ", line.place,
                              line.place.empty() ? "" : ", ", line.function)));
  }
  return lines;
}

std::string RecordText(const FoundRecord& found, const Explanation& told) {
  const ProcessorFault& fault = told.fault;
  std::vector<std::string> source = SourceLines(told.source), places = told.address.places;
  if (!fault.instruction.empty()) {
    source.push_back(fmt::format("{:#010x}: {}", *fault.pc, Printable(fault.instruction)));
  }
  places.push_back(told.address.caveat);
  std::vector<std::string> caller = SourceLines(told.caller);
  caller.resize(std::min<size_t>(caller.size(), 1));
  std::vector<std::string> registers;
  for (const auto& [name, value] : fault.registers) {
    registers.push_back(fmt::format("{}={:08x}", name, value));
  }
  return fmt::format("Crash record at {}, from {}\n\n", found.where, told.core) +
         Paragraph("Cause", {told.sentence}) +
         Paragraph("In", {told.culprit_words,
                          told.culprit == "node" ? told.node->tensors : std::string()}) +
         Paragraph("Source", source) + Paragraph("Caller", caller) + Paragraph("Address", places) +
         Paragraph("Try", {told.advice}) + Paragraph("Events", {Join(told.events, ", ")}) +
         Paragraph("Registers", {Join(registers, " "), Join(fault.flags, " ")});
}

Json MatchJson(Match match) {
  return match == Match::kUnknown ? Json() : Json(match == Match::kSame);
}

JsonList SourceLineJson(const std::vector<SourceLine>& source) {
  JsonList list;
  for (const SourceLine& line : source) {
    list.emplace_back(JsonObject{{"function", line.function}, {"place", line.place}});
  }
  return list;
}

JsonObject RecordJson(const FoundRecord& found, const Explanation& told) {
  Json node;
  if (told.node) {
    node = JsonObject{{"model", told.node->model},
                      {"subgraph", told.node->subgraph},
                      {"index", told.node->node},
                      {"operator", told.node->operator_name}};
  }
  JsonObject registers;
  for (const auto& [name, value] : told.fault.registers) registers.push_back({name, value});
  return {{"where", found.where},
          {"core", told.core},
          {"cause", told.cause},
          {"description", told.sentence},
          {"culprit", told.culprit},
          {"culprit_description", told.culprit_words},
          {"node", node},
          {"source", SourceLineJson(told.source)},
          {"caller", SourceLineJson(told.caller)},
          {"instruction", told.fault.instruction},
          {"address", told.fault.address},
          {"address_places", told.address.places},
          {"address_caveat", told.address.caveat},
          {"advice", told.advice},
          {"events", told.events},
          {"registers", registers},
          {"status_flags", told.fault.flags},
          {"elf_matches", MatchJson(told.elf_match)},
          {"model_matches", MatchJson(told.model_match)}};
}

ScratchSizes ParseScratch(const std::vector<std::string>& items) {
  ScratchSizes sizes;
  for (const std::string& item : items) {
    const size_t equals = item.rfind('=');
    const std::string digits = equals == std::string::npos ? "" : item.substr(equals + 1);
    if (digits.empty() || digits.size() > 8 ||
        digits.find_first_not_of("0123456789") != std::string::npos) {
      throw UsageError("--scratch takes NAME=BYTES, such as MyOp=256, not " + Printable(item));
    }
    sizes[item.substr(0, equals)] = static_cast<uint32_t>(std::stoul(digits));
  }
  return sizes;
}

class FaultCommand : public Subcommand {
 public:
  FaultCommand()
      : Subcommand("fault", "Explain a crash record: the cause, the source line and the node",
                   "midge fault serial.log --elf firmware.elf --model model.tflite") {
    Add("RECORD", &record_path_, "A serial log, the record's bytes, or a dump of RAM")
        .Path("FILE")
        .Required();
    Add("--elf", &elf_path_, "The firmware that crashed").Path("FILE").Required();
    Add("--model", &model_path_, "Its model, to name operators and buffers").Path("FILE");
    Add("--scratch", &scratch_, "The scratch that a custom operator asks for")
        .ValueName("NAME=BYTES");
    Add("--objdump", &objdump_, "GNU objdump for the firmware, with addr2line beside it")
        .Path("PROGRAM");
    Add("--ignore-crc", &ignore_crc_, "Also read a record that fails its CRC");
    AddJsonFlag(*this, json_);
  }

  Outcome Run() override {
    const ScratchSizes scratch = ParseScratch(scratch_);
    const std::string file = ReadFile(record_path_);
    const std::vector<LogEntry> log = FindLogEntries(file);
    const std::vector<FoundRecord> records = ChooseRecords(file, !log.empty());
    const Firmware firmware(elf_path_, objdump_);
    const std::optional<CrashedModel> model = OpenModel();

    std::vector<std::string> texts;
    JsonList explained, entries;
    for (const FoundRecord& found : records) {
      const Explanation told = Explain(found.record, firmware, model ? &*model : nullptr, scratch);
      for (const std::string& warning : told.warnings) {
        Warn(records.size() == 1 ? warning : fmt::format("at {}, {}", found.where, warning));
      }
      texts.push_back(RecordText(found, told));
      explained.emplace_back(RecordJson(found, told));
    }
    if (!log.empty()) texts.emplace_back("Log ring\n\n");
    for (const LogEntry& entry : log) {
      texts.back() += fmt::format("#{} @{} {} {}\n", entry.sequence, entry.time,
                                  Printable(entry.text), entry.value);
      entries.emplace_back(JsonObject{{"sequence", entry.sequence},
                                      {"time", entry.time},
                                      {"text", entry.text},
                                      {"value", entry.value}});
    }
    if (json_) {
      PrintJson(JsonObject{{"records", explained}, {"log", entries}, {"warnings", warnings_}});
    } else {
      PrintText(Join(texts, "\n"));
    }
    return Outcome::kDone;
  }

 private:
  void Warn(const std::string& warning) {
    fmt::print(stderr, "midge: warning: {}\n", warning);
    warnings_.push_back(warning);
  }

  std::vector<FoundRecord> ChooseRecords(std::string_view file, bool has_log) {
    auto [records, complaints] = FindRecords(file, ignore_crc_);
    if (complaints.size() > kMostComplaints) {
      const size_t more = complaints.size() - kMostComplaints;
      complaints.resize(kMostComplaints);
      complaints.push_back(Counted(more, "more record") + " cannot be read either.");
    }
    if (records.empty() && !complaints.empty() && !has_log) {
      Fail("{}: {}", Printable(record_path_), Join(complaints, "\n"));
    }
    if (records.empty() && !has_log) {
      Fail(
          "{} holds no crash record. Give a log with the lines of midge_crash_print, the bytes of "
          "midge_crash.record, or a dump of the RAM that holds them.",
          Printable(record_path_));
    }
    for (const std::string& complaint : complaints) Warn(complaint);
    if (records.size() > kMostRecords) {
      Warn(
          fmt::format("only the last {} of {} different records are explained. Cut the file to "
                      "see the others.",
                      kMostRecords, records.size()));
      records.erase(records.begin(), records.end() - kMostRecords);
    }
    return records;
  }

  std::optional<CrashedModel> OpenModel() const {
    if (model_path_.empty()) return std::nullopt;
    std::optional<CrashedModel> model = CrashedModel::From(ReadModel(model_path_));
    if (!model) {
      Fail(
          "{} is no .tflite model. Give the file that the firmware was built from, or leave out "
          "--model.",
          Printable(model_path_));
    }
    return model;
  }

  std::string record_path_, elf_path_, model_path_, objdump_;
  std::vector<std::string> scratch_, warnings_;
  bool ignore_crc_ = false;
  bool json_ = false;
};

const Registration kFault(Make<FaultCommand>);

}  // namespace
}  // namespace midge::host::fault
