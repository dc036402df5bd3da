#include "analysis/model_notes.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/host_set_up.h"

namespace midge::host {
namespace {

constexpr uint32_t kMostEntries = 256;
constexpr size_t kLongestText = 200;

// Fields that only the host reads.
constexpr uint32_t kSignaturesOfModel = 7, kKeyOfSignature = 2, kSubgraphOfSignature = 4;
constexpr uint32_t kEnvironmentOfConversion = 0, kVersionOfEnvironment = 0;

// The converter pads some with zeros.
std::string Text(std::string_view text) {
  return std::string(text.substr(0, std::min(text.find('\0'), kLongestText)));
}

std::string CleanTextAt(Reader& reader, Table table, uint32_t field) {
  const Vector<char> text = reader.Array<char>(table, field);
  return Text({text.begin(), text.size()});
}

std::string_view View(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data), bytes.size};
}

std::string ConverterVersion(Bytes conversion) {
  const AlignedBytes copy(View(conversion));
  Reader reader(reinterpret_cast<const uint8_t*>(copy.data()), conversion.size);
  return CleanTextAt(reader, reader.Child(reader.Root(), kEnvironmentOfConversion),
                     kVersionOfEnvironment);
}

}  // namespace

ModelNotes ReadModelNotes(std::string_view file) {
  Model model = ModelIn(file);
  ModelNotes notes;
  notes.description = CleanTextAt(model, model.Root(), field::model::kDescription);
  notes.min_runtime_version = Text(View(model.Metadata("min_runtime_version")));
  notes.converter_version = ConverterVersion(model.Metadata("CONVERSION_METADATA"));

  const Tables entries = model.Array<TableOffset>(model.Root(), field::model::kMetadata);
  for (uint32_t i = 0; i < std::min(entries.size(), kMostEntries); ++i) {
    const Table entry = model.At(entries, i);
    const auto buffer = model.Scalar<uint32_t>(entry, field::metadata::kBuffer);
    notes.metadata.push_back(
        {CleanTextAt(model, entry, field::metadata::kName), model.BufferData(buffer).size});
    if (buffer < model.buffers.size()) continue;
    notes.faults.push_back(fmt::format("the entry \"{}\" names buffer {}, but the model has {}",
                                       notes.metadata.back().name, buffer, model.buffers.size()));
  }

  const Tables signatures = model.Array<TableOffset>(model.Root(), kSignaturesOfModel);
  for (uint32_t i = 0; i < std::min(signatures.size(), kMostEntries); ++i) {
    const Table signature = model.At(signatures, i);
    notes.signatures.push_back({CleanTextAt(model, signature, kKeyOfSignature),
                                model.Scalar<uint32_t>(signature, kSubgraphOfSignature)});
  }
  if (model.damaged()) notes.faults.emplace_back("a part of it lies outside the file");
  return notes;
}

}  // namespace midge::host
