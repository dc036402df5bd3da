#include "fuzz/sites.h"

#include <cstring>

#include "model/schema.h"

namespace fuzz {
namespace {

namespace field = midge::field;

// Damaged offsets can make a few bytes stand for a great many tables.
constexpr size_t kMostTables = 2000;
constexpr uint32_t kMostOptions = 12;

// The runtime's reader hides positions and is the thing under test, so this has a walk of its own.
class Finder {
 public:
  explicit Finder(const std::vector<uint8_t>& model) : model_(model) {}

  std::vector<Site> Find() {
    const uint32_t root = Read<uint32_t>(0);
    for (const uint32_t code : Tables(root, field::model::kOperatorCodes)) {
      Scalar(code, field::operator_code::kOldCode, Meaning::kOperatorCode, 1);
      Scalar(code, field::operator_code::kCode, Meaning::kOperatorCode, 4);
      Scalar(code, field::operator_code::kVersion, Meaning::kOption, 4);
    }
    for (const uint32_t graph : Tables(root, field::model::kSubgraphs)) {
      Vector(graph, field::subgraph::kInputs, Meaning::kTensorIndices, 4);
      Vector(graph, field::subgraph::kOutputs, Meaning::kTensorIndices, 4);
      for (const uint32_t tensor : Tables(graph, field::subgraph::kTensors)) Tensor(tensor);
      for (const uint32_t node : Tables(graph, field::subgraph::kNodes)) Node(node);
    }
    for (const uint32_t buffer : Tables(root, field::model::kBuffers)) {
      Vector(buffer, field::buffer::kData, Meaning::kData, 1);
      Scalar(buffer, field::buffer::kOffset, Meaning::kOption, 4);
      Scalar(buffer, field::buffer::kSize, Meaning::kOption, 4);
    }
    for (const uint32_t entry : Tables(root, field::model::kMetadata)) {
      Scalar(entry, field::metadata::kBuffer, Meaning::kBufferIndex, 4);
    }
    return sites_;
  }

 private:
  void Tensor(uint32_t tensor) {
    Vector(tensor, field::tensor::kShape, Meaning::kShape, 4);
    Vector(tensor, field::tensor::kShapeSignature, Meaning::kShape, 4);
    Scalar(tensor, field::tensor::kType, Meaning::kType, 1);
    Scalar(tensor, field::tensor::kBuffer, Meaning::kBufferIndex, 4);
    Scalar(tensor, field::tensor::kIsVariable, Meaning::kOption, 1);
    const uint32_t quantization = Follow(Field(tensor, field::tensor::kQuantization));
    Vector(quantization, field::quantization::kScales, Meaning::kScales, 4);
    Vector(quantization, field::quantization::kZeroPoints, Meaning::kZeroPoints, 8);
    Scalar(quantization, field::quantization::kAxis, Meaning::kOption, 4);
  }

  void Node(uint32_t node) {
    Scalar(node, field::node::kOperatorCode, Meaning::kOption, 4);
    Scalar(node, field::node::kOptionsType, Meaning::kOption, 1);
    Vector(node, field::node::kInputs, Meaning::kTensorIndices, 4);
    Vector(node, field::node::kOutputs, Meaning::kTensorIndices, 4);
    Vector(node, field::node::kIntermediates, Meaning::kTensorIndices, 4);
    Vector(node, field::node::kCustomOptions, Meaning::kCustomOptions, 1);
    // An option's width is not stored, but follows from the room before the next field.
    const uint32_t options = Follow(Field(node, field::node::kOptions));
    for (uint32_t i = 0; i < kMostOptions; ++i) {
      const uint32_t position = Field(options, i);
      bool wide = position % 4 == 0;
      for (uint32_t other = 0; other < kMostOptions; ++other) {
        wide = wide && Field(options, other) - position - 1 >= 3;
      }
      Scalar(options, i, Meaning::kOption, wide ? 4 : 1);
    }
  }

  [[nodiscard]] bool Holds(uint64_t position, uint64_t bytes) const {
    return position + bytes <= model_.size();
  }

  template <typename T>
  [[nodiscard]] T Read(uint32_t position) const {
    T value = 0;
    if (Holds(position, sizeof value)) memcpy(&value, &model_[position], sizeof value);
    return value;
  }

  // These three give 0 for what is absent.
  [[nodiscard]] uint32_t Slot(uint32_t table, uint32_t index) const {
    const uint32_t vtable = table - Read<uint32_t>(table), entry = 4 + 2 * index;
    return table != 0 && entry < Read<uint16_t>(vtable) ? vtable + entry : 0;
  }
  [[nodiscard]] uint32_t Field(uint32_t table, uint32_t index) const {
    const uint32_t slot = Slot(table, index);
    return slot != 0 && Read<uint16_t>(slot) != 0 ? table + Read<uint16_t>(slot) : 0;
  }
  [[nodiscard]] uint32_t Follow(uint32_t position) const {
    return position != 0 && Holds(position, 4) ? position + Read<uint32_t>(position) : 0;
  }

  void Scalar(uint32_t table, uint32_t index, Meaning meaning, uint32_t bytes) {
    const uint32_t position = Field(table, index);
    if (position == 0 || !Holds(position, bytes)) return;
    sites_.push_back({meaning, false, Slot(table, index), position, position, 1, bytes});
  }

  bool Vector(uint32_t table, uint32_t index, Meaning meaning, uint32_t bytes) {
    const uint32_t position = Field(table, index), length = Follow(position);
    const uint32_t count = Read<uint32_t>(length);
    if (length == 0 || !Holds(length, 4 + uint64_t{count} * bytes)) return false;
    sites_.push_back({meaning, true, Slot(table, index), position, length + 4, count, bytes});
    return true;
  }

  std::vector<uint32_t> Tables(uint32_t table, uint32_t index) {
    std::vector<uint32_t> tables;
    if (!Vector(table, index, Meaning::kTables, 4)) return tables;
    const Site& list = sites_.back();
    for (uint32_t i = 0; i < list.count && tables_seen_ < kMostTables; ++i, ++tables_seen_) {
      tables.push_back(Follow(list.first + 4 * i));
    }
    return tables;
  }

  const std::vector<uint8_t>& model_;
  std::vector<Site> sites_;
  size_t tables_seen_ = 0;
};

}  // namespace

std::vector<Site> FindSites(const std::vector<uint8_t>& model) { return Finder(model).Find(); }

}  // namespace fuzz
