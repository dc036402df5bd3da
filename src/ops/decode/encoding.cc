#include "ops/decode/encoding.h"

#include "kernels/fixed_point.h"

namespace midge {

Encoding::Encoding(Node& node, const Tensor& tensor, Bytes encoded, Bytes table)
    : node_(node),
      tensor_(tensor),
      encoded_(encoded),
      table_(table),
      params_{tensor.count,
              1,
              tensor.count,
              encoded.size,
              0,
              static_cast<uint8_t>(tensor.element_bytes()),
              0,
              0} {}

Table Encoding::Quantization() const {
  Reader& file = node_.reader();
  const Table subgraph = file.At(file.Array<TableOffset>(file.Root(), field::model::kSubgraphs),
                                 node_.subgraph_index());
  const Table tensor = file.At(file.Array<TableOffset>(subgraph, field::subgraph::kTensors),
                               static_cast<uint32_t>(tensor_.index));
  return file.Child(tensor, field::tensor::kQuantization);
}

bool Encoding::FindChannels() {
  Reader& reader = node_.reader();
  const Table quantization = Quantization();
  const uint32_t scales = reader.Array<float>(quantization, field::quantization::kScales).size();
  if (scales <= 1) return true;
  MIDGE_TRY(SetChannelAxis(reader.Scalar<uint32_t>(quantization, field::quantization::kAxis)));
  return scales == channels() ||
         node_.Fail(Reason::kScaleCount, tensor_, static_cast<int32_t>(channels()),
                    static_cast<int32_t>(scales));
}

bool Encoding::SetChannelAxis(uint32_t axis) {
  if (axis >= tensor_.rank()) {
    return node_.Fail(Reason::kAxisOutOfRange, tensor_, 0, static_cast<int32_t>(axis));
  }
  params_.channels = tensor_.dim(axis);
  params_.run = Product(tensor_.shape, axis + 1, tensor_.rank());
  return true;
}

uint32_t Encoding::Code(uint32_t index) const {
  return portable::BitsAt(encoded_.data, encoded_.size, index * params_.index_bits,
                          params_.index_bits);
}

bool Encoding::RequireCodes(uint32_t bits) {
  params_.index_bits = static_cast<uint8_t>(bits);
  const uint32_t bytes = (tensor_.count * bits + 7) / 8;
  return bytes <= encoded_.size ||
         node_.Fail(Reason::kEncodedTooShort, tensor_, static_cast<int32_t>(bytes),
                    static_cast<int32_t>(encoded_.size));
}

bool Encoding::RequireValues(uint64_t count) {
  return count <= table_elements() ||
         node_.Fail(Reason::kValuesTooFew, tensor_,
                    static_cast<int32_t>(Min<uint64_t>(count, INT32_MAX)),
                    static_cast<int32_t>(table_elements()));
}

bool Encoding::Emit(NamedKernel kernel, Ref output, Ref zero_points) {
  return node_.Emit(kernel, params_, node_.RefOf(encoded_), node_.RefOf(table_), output,
                    zero_points);
}

bool Encoding::EmitIndices(uint32_t index_bits, uint32_t channel_entries, Ref output) {
  constexpr uint32_t kMostBits = 7;
  if (index_bits < 1 || index_bits > kMostBits) {
    return node_.Fail(Reason::kIndexWidth, tensor_, kMostBits, static_cast<int32_t>(index_bits));
  }
  MIDGE_TRY(RequireCodes(index_bits) && RequireValues(uint64_t{channel_entries} * channels()));
  const bool any_index_fits = channel_entries >> index_bits != 0;
  for (uint32_t i = 0; !any_index_fits && i < tensor_.count; ++i) {
    if (const uint32_t index = Code(i); index >= channel_entries) {
      return node_.Fail(Reason::kValuesTooFew, tensor_, static_cast<int32_t>(index + 1),
                        static_cast<int32_t>(channel_entries));
    }
  }
  params_.entries = channel_entries;
  return Emit(MIDGE_KERNEL(portable::DecodeIndices), output);
}

bool Encoding::EmitPruned(Ref output) {
  MIDGE_TRY(FindChannels() && RequireCodes(1));
  uint32_t kept = 0;
  for (uint32_t i = 0; i < tensor_.count; ++i) kept += Code(i);
  MIDGE_TRY(RequireValues(kept));

  const auto zero_points =
      node_.reader().Array<SplitInt64>(Quantization(), field::quantization::kZeroPoints);
  Ref zeros = Ref::kAbsent;
  if (zero_points.size() >= channels() && tensor_.type != Type::kFloat32) {
    zeros = node_.RefOf({reinterpret_cast<const uint8_t*>(zero_points.begin()),
                         channels() * uint32_t{sizeof(SplitInt64)}});
  } else if (tensor_.type != Type::kFloat32 && tensor_.zero_point != 0) {
    return node_.Fail(Reason::kNotSymmetric, tensor_, 0, tensor_.zero_point);
  }
  return Emit(MIDGE_KERNEL(portable::DecodePruned), output, zeros);
}

bool Encoding::EmitHuffman(uint32_t first_bits, uint32_t entry_bytes, Ref output) {
  if (entry_bytes == 2 || tensor_.type != Type::kInt16) {
    MIDGE_TRY(node_.RequireType(tensor_, Type::kInt8));
  }
  params_.index_bits = static_cast<uint8_t>(first_bits);
  params_.entry_bytes = static_cast<uint16_t>(entry_bytes);
  params_.entries = table_.size / entry_bytes;
  if (!portable::WalkHuffman(params_, encoded_.data, table_.data, nullptr)) {
    return node_.Fail(Reason::kBadHuffmanCode, tensor_, static_cast<int32_t>(params_.entries),
                      static_cast<int32_t>(encoded_.size));
  }
  return Emit(MIDGE_KERNEL(portable::DecodeHuffman), output);
}

}  // namespace midge
