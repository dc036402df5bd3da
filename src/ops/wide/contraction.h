// Prepares the layers of kernels/portable/contraction.h in two halves: the operator reads the
// shapes, and the arithmetic checks the types and emits the kernel. A form pairs one of each.
#pragma once

#include <stdint.h>

#include "kernels/portable/contraction.h"
#include "ops/matrix/weights.h"
#include "ops/node.h"

namespace midge {

struct ContractionDraft {
  static constexpr uint32_t kNoOverlap = UINT32_MAX;

  // Sets the sizes, once the output has been produced.
  void SetSizes(uint32_t depth, uint32_t filter_row);
  void SetWindow(Node& node, Pairing pairing, const Window& window);

  Layer layer;
  ContractionParams params = {};
  Ref geometry = Ref::kAbsent;
  // As WindowLead gives it: that of a kernel which reads all of a pixel before it writes.
  uint32_t lead = kNoOverlap;
  uint32_t filter_axis = 0;  // The one that holds the output channels.
  uint32_t input_block = 0;  // The values in an image, or in a row if there are no images.
  uint8_t activation_field = 0;
  // TFLM's matrix products honour every zero point, and multiply two scales as floats. Its
  // convolutions take filters and int16 values to be symmetric.
  bool is_matrix_product = false;
  bool declares_narrow_sums = false;  // For 16x8 with no bias.
};

using DraftStage = bool (*)(Node& node, ContractionDraft& draft);

bool PrepareContraction(Node& node, DraftStage read_shapes, DraftStage emit);

bool EmitFloat32(Node& node, ContractionDraft& draft);
bool EmitHybrid(Node& node, ContractionDraft& draft);  // Float activations and int8 weights.
bool EmitInt8(Node& node, ContractionDraft& draft);
bool EmitUint8(Node& node, ContractionDraft& draft);
bool EmitInt16x8(Node& node, ContractionDraft& draft);
bool EmitInt16(Node& node, ContractionDraft& draft);

}  // namespace midge
