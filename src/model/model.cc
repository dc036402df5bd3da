#include "model/model.h"

namespace midge {

Model::Model(const uint8_t* data, uint32_t size) : Reader(data, size) {
  const Table root = Root();
  codes = Array<TableOffset>(root, field::model::kOperatorCodes);
  subgraphs = Array<TableOffset>(root, field::model::kSubgraphs);
  buffers = Array<TableOffset>(root, field::model::kBuffers);
}

const uint32_t* Model::ListOf(uint32_t subgraph, uint32_t field) {
  return Array<uint32_t>(Subgraph(subgraph), field).raw();
}

OperatorCode Model::Code(uint32_t index) {
  const Table table = At(codes, index);
  // Old converters fill only the first field, and new ones cap it at 127.
  const int32_t old_code = Scalar<uint8_t>(table, field::operator_code::kOldCode);
  const auto code = Scalar<int32_t>(table, field::operator_code::kCode);
  return {code == 0 || (code > 0 && code < old_code) ? old_code : code,
          Scalar<int32_t>(table, field::operator_code::kVersion, 1),
          Array<char>(table, field::operator_code::kCustomName)};
}

Type Model::TypeOf(Tables tensors, int32_t index) {
  const Table tensor = At(tensors, static_cast<uint32_t>(index));
  return tensor == Table::kAbsent ? Type::kAbsent : Scalar<Type>(tensor, field::tensor::kType);
}

Bytes Model::BufferData(uint32_t index) {
  const Table buffer = At(buffers, index);
  const Vector<uint8_t> inside = Array<uint8_t>(buffer, field::buffer::kData);
  if (inside.size() != 0) return {inside.begin(), inside.size()};
  const auto offset = Scalar<SplitInt64>(buffer, field::buffer::kOffset);
  // An offset of 1 is the converter's placeholder.
  if (offset.low <= 1 && offset.high == 0) return {data(), 0};
  const auto bytes = Scalar<SplitInt64>(buffer, field::buffer::kSize);
  const bool fits = Contains((offset.high | bytes.high) == 0 ? offset.low : UINT32_MAX, bytes.low);
  return fits ? Bytes{data() + offset.low, bytes.low} : Bytes{data(), 0};
}

Bytes Model::Metadata(const char* name) {
  const Tables entries = Array<TableOffset>(Root(), field::model::kMetadata);
  for (uint32_t i = 0; i < entries.size(); ++i) {
    const Table entry = At(entries, i);
    if (Equals(Array<char>(entry, field::metadata::kName), name)) {
      return BufferData(Scalar<uint32_t>(entry, field::metadata::kBuffer));
    }
  }
  return {nullptr, 0};
}

}  // namespace midge
