// TFLM_DECODE: each output is expanded from a pair of inputs, the encoded bits and their recipe.
#include "ops/decode/encoding.h"

namespace midge {
namespace {

enum Method : uint8_t { kIndices, kHuffman, kPruned };

// Starts the recipe; the method's table follows.
struct Header {
  uint8_t method;
  uint8_t version;
  uint8_t unused[2];
  uint8_t method_version;
  uint8_t format;           // Two fields, which depend on the method.
  uint8_t channel_entries;  // For kIndices.
  uint8_t reserved[9];
};
static_assert(sizeof(Header) == 16);

// The top half of `format` names the axis whose indices have a table each. Older tools leave it 0,
// and mean the quantised axis or none; the size of the table tells the two apart.
bool FindTableChannels(Encoding& encoding, const Tensor& output, const Header& header) {
  constexpr uint32_t kOneTable = 15;
  const uint32_t axis = header.format >> 4;
  if (axis == kOneTable) return true;
  if (axis != 0) return encoding.SetChannelAxis(axis);
  MIDGE_TRY(encoding.FindChannels());
  const auto fills_table = [&](uint32_t channels) {
    return uint64_t{channels} * header.channel_entries == encoding.table_elements();
  };
  if (output.rank() == 0 || fills_table(encoding.channels())) return true;
  return !fills_table(output.dim(0)) || encoding.SetChannelAxis(0);
}

bool ReadConstant(Node& node, uint32_t index, Bytes& bytes) {
  const Tensor tensor = node.input(index);
  bytes = node.StoredBytes(tensor);
  return (tensor.constant() && bytes.size != 0) || node.Fail(Reason::kEncodedNotStored, tensor);
}

bool DecodeOutput(Node& node, uint32_t index) {
  Tensor output = node.output(index);
  Bytes encoded{}, recipe{};
  MIDGE_TRY(ReadConstant(node, 2 * index, encoded) && ReadConstant(node, 2 * index + 1, recipe));
  if ((SetOf(output.type) & kWholeBytes) == 0) return node.Fail(Reason::kUnsupportedType, output);
  MIDGE_TRY(node.Produce(output, output.shape));
  if (recipe.size < sizeof(Header)) {
    return node.Fail(Reason::kDecodeHeader, output, sizeof(Header),
                     static_cast<int32_t>(recipe.size));
  }
  const auto& header = *reinterpret_cast<const Header*>(recipe.data);
  if (header.method > kPruned) return node.Fail(Reason::kDecodeMethod, output, 0, header.method);
  const uint8_t version = header.version != 1 ? header.version : header.method_version;
  if (version != 1) return node.Fail(Reason::kCompressionVersion, 1, version);

  Encoding encoding(node, output, encoded,
                    {recipe.data + sizeof(Header), recipe.size - uint32_t{sizeof(Header)}});
  if (header.method == kPruned) return encoding.EmitPruned(output);
  if (header.method == kHuffman) {
    return encoding.EmitHuffman((header.format >> 4) + 1U, (header.format & 1) != 0 ? 4 : 2,
                                output);
  }
  return FindTableChannels(encoding, output, header) &&
         encoding.EmitIndices(header.format & 7U, header.channel_entries, output);
}

}  // namespace

bool PrepareDecode(Node& node) {
  const uint32_t inputs = 2 * node.output_count();
  if (node.input_count() != inputs) {
    return node.Fail(node.input_count() < inputs ? Reason::kTooFewInputs : Reason::kTooManyInputs,
                     static_cast<int32_t>(inputs), static_cast<int32_t>(node.input_count()));
  }
  for (uint32_t i = 0; i < node.output_count(); ++i) MIDGE_TRY(DecodeOutput(node, i));
  return true;
}

}  // namespace midge
