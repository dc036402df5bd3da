// Checks one compressed tensor, and emits the step that expands it.
#pragma once

#include "kernels/portable/decode.h"
#include "ops/node.h"

namespace midge {

class Encoding {
 public:
  // `tensor` is what the bytes expand to; its shape is settled.
  Encoding(Node& node, const Tensor& tensor, Bytes encoded, Bytes table);

  // Each index of the axis along which the tensor has several scales becomes a channel.
  bool FindChannels();
  bool SetChannelAxis(uint32_t axis);
  [[nodiscard]] uint32_t channels() const { return params_.channels; }
  [[nodiscard]] uint32_t table_elements() const { return table_.size / params_.element_bytes; }

  bool EmitIndices(uint32_t index_bits, uint32_t channel_entries, Ref output);
  bool EmitPruned(Ref output);
  bool EmitHuffman(uint32_t first_bits, uint32_t entry_bytes, Ref output);

 private:
  [[nodiscard]] Table Quantization() const;
  [[nodiscard]] uint32_t Code(uint32_t index) const;
  bool RequireCodes(uint32_t bits);
  bool RequireValues(uint64_t count);
  bool Emit(NamedKernel kernel, Ref output, Ref zero_points = Ref::kAbsent);

  Node& node_;
  const Tensor& tensor_;
  Bytes encoded_;
  Bytes table_;
  portable::DecodeParams params_;
};

}  // namespace midge
