#include "fault/crashed_model.h"

#include <fmt/core.h>

#include <vector>

#include "kernels/call.h"
#include "runtime/crc32.h"
#include "runtime/missing.h"
#include "support/text.h"

namespace midge::host::fault {
namespace {

constexpr size_t kMostListed = 8;

Table NodeIn(Model& model, uint32_t subgraph, uint32_t node) {
  if (subgraph >= model.subgraphs.size() || node >= model.Nodes(subgraph).size()) {
    return Table::kAbsent;
  }
  return model.At(model.Nodes(subgraph), node);
}

std::string TensorList(Model& model, uint32_t subgraph, Vector<int32_t> indices) {
  const Tables tensors = model.Tensors(subgraph);
  std::vector<std::string> list;
  for (const int32_t index : indices) {
    if (static_cast<uint32_t>(index) >= tensors.size()) continue;
    if (list.size() == kMostListed) return Join(list, ", ") + ", ...";
    const Table tensor = model.At(tensors, static_cast<uint32_t>(index));
    std::vector<std::string> sizes;
    for (const int32_t size : model.Array<int32_t>(tensor, field::tensor::kShape)) {
      if (sizes.size() < kMostListed) sizes.push_back(std::to_string(size));
    }
    list.push_back(fmt::format("tensor {} ({} {})", index, NameOf(model.TypeOf(tensors, index)),
                               sizes.empty() ? "scalar" : Join(sizes, "x")));
  }
  return list.empty() ? "none" : Join(list, ", ");
}

}  // namespace

uint32_t FingerprintOf(std::string_view bytes) {
  std::vector<uint32_t> words(bytes.size() / 4);
  if (!words.empty()) bytes.copy(reinterpret_cast<char*>(words.data()), 4 * words.size());
  return crash::Fingerprint(words.data(), words.data() + words.size());
}

std::optional<CrashedModel> CrashedModel::From(std::string_view file) {
  if (file.size() < kHeaderBytes || file.size() > kMaxOffset || file.substr(4, 4) != "TFL3") {
    return std::nullopt;
  }
  return CrashedModel(file);
}

Match CrashedModel::MatchWith(const crash::ModelState& state, const Firmware* code) const {
  const auto verdict = [](bool same) { return same ? Match::kSame : Match::kDifferent; };
  if (state.source_crc != 0) return verdict(Crc32(file_.data(), file_.size()) == state.source_crc);
  // TFLM's API has only a part hashed.
  const crash::Span& hashed = state.parts[crash::kFile];
  if (hashed.bytes <= file_.size()) {
    return verdict(FingerprintOf(file().substr(0, hashed.bytes)) == state.hash);
  }
  // The firmware took it for longer than it is, as with a padded array.
  const std::string_view linked = code != nullptr ? code->ContentAt(hashed.start) : "";
  if (From(linked.substr(0, kHeaderBytes))) return verdict(StartsWith(linked, file()));
  return hashed.bytes >= kMaxOffset ? Match::kUnknown : Match::kDifferent;
}

std::string CrashedModel::OperatorOf(uint32_t subgraph, uint32_t node) const {
  Model model = ModelIn(file());
  const Table table = NodeIn(model, subgraph, node);
  if (table == Table::kAbsent) return "";
  const OperatorCode code = model.Code(model.Scalar<uint32_t>(table, field::node::kOperatorCode));
  if (code.code == static_cast<int32_t>(BuiltinCode::CUSTOM)) {
    return "custom " + Printable({code.custom_name.begin(), code.custom_name.size()});
  }
  const char* builtin = BuiltinName(code.code);
  return builtin != nullptr ? builtin : fmt::format("operator {}", code.code);
}

std::string CrashedModel::TensorsOf(uint32_t subgraph, uint32_t node) const {
  Model model = ModelIn(file());
  const Table table = NodeIn(model, subgraph, node);
  if (table == Table::kAbsent) return "";
  const auto list = [&](uint32_t field) {
    return TensorList(model, subgraph, model.Array<int32_t>(table, field));
  };
  return fmt::format("reads {}; writes {}", list(field::node::kInputs),
                     list(field::node::kOutputs));
}

std::string CrashedModel::ConstantAt(uint32_t offset) const {
  Model model = ModelIn(file());
  const Tables tensors = model.Tensors(0);
  for (uint32_t index = 0; index < tensors.size(); ++index) {
    const Bytes data =
        model.BufferData(model.Scalar<uint32_t>(model.At(tensors, index), field::tensor::kBuffer));
    if (data.size != 0 && offset - model.PositionOf(data.data) < data.size) {
      return fmt::format("{} into tensor {}", Counted(offset - model.PositionOf(data.data), "byte"),
                         index);
    }
  }
  return "";
}

}  // namespace midge::host::fault
