// Compression by metadata: a FlatBuffer of its own lists the tensors that hold packed indices in
// place of their elements. A node that reads one first expands it into scratch.
#include "ops/decode/encoding.h"

namespace midge {
namespace {

namespace root_field {
enum : uint8_t { kVersion, kSubgraphs };
}
namespace subgraph_field {
enum : uint8_t { kEntries };
}
namespace entry_field {
enum : uint8_t { kTensor, kValueBuffer, kIndexBits };
}

constexpr uint32_t kVersion = 1;
// The list is in no order, so each constant input costs a search.
constexpr uint32_t kMaxEntries = 1024;

Table FindEntry(Reader& metadata, Tables entries, int32_t tensor) {
  for (uint32_t i = 0; i < entries.size(); ++i) {
    const Table entry = metadata.At(entries, i);
    if (metadata.Scalar<int32_t>(entry, entry_field::kTensor) == tensor) return entry;
  }
  return Table::kAbsent;
}

bool ExpandInput(Node& node, const Tensor& input, uint32_t value_buffer, uint32_t index_bits) {
  if ((SetOf(input.type) & kWholeBytes) == 0) return node.Fail(Reason::kUnsupportedType, input);
  Encoding encoding(node, input, node.StoredBytes(input), node.ModelBuffer(value_buffer));
  const Ref scratch = node.Scratch(input.bytes());
  MIDGE_TRY(encoding.FindChannels());
  MIDGE_TRY(
      encoding.EmitIndices(index_bits, encoding.table_elements() / encoding.channels(), scratch));
  node.ReplaceInput(input, scratch);
  return true;
}

}  // namespace

bool PrepareCompressedWeights(Node& node) {
  const Bytes bytes = node.Metadata(kCompressionMetadata);
  if (bytes.size == 0) return true;
  if (reinterpret_cast<uintptr_t>(bytes.data) % 4 != 0) return node.Fail(Reason::kBadMetadata);
  Reader metadata(bytes.data, bytes.size);
  const Table root = metadata.Root();
  const auto version = metadata.Scalar<uint32_t>(root, root_field::kVersion, kVersion);
  if (version > kVersion) {
    return node.Fail(Reason::kCompressionVersion, kVersion, static_cast<int32_t>(version));
  }
  const Table subgraph =
      metadata.At(metadata.Array<TableOffset>(root, root_field::kSubgraphs), node.subgraph_index());
  const Tables entries = metadata.Array<TableOffset>(subgraph, subgraph_field::kEntries);
  if (entries.size() > kMaxEntries) {
    return node.Fail(Reason::kTooManyCompressed, kMaxEntries, static_cast<int32_t>(entries.size()));
  }

  for (uint32_t i = 0; i < node.input_count(); ++i) {
    const Tensor input = node.input(i);
    if (!input.present() || input.count == 0 || node.StoredBytes(input).size == 0) continue;
    const Table entry = FindEntry(metadata, entries, input.index);
    const auto value_buffer = metadata.Scalar<uint32_t>(entry, entry_field::kValueBuffer);
    const auto index_bits = metadata.Scalar<uint8_t>(entry, entry_field::kIndexBits);
    if (metadata.damaged()) break;
    if (entry != Table::kAbsent) MIDGE_TRY(ExpandInput(node, input, value_buffer, index_bits));
  }
  return !metadata.damaged() || node.Fail(Reason::kBadMetadata);
}

}  // namespace midge
