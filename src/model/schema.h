// The numbers of the .tflite format: operator codes, option table types and field positions.
#pragma once

#include <stdint.h>

namespace midge {

inline constexpr uint32_t kSchemaVersion = 3;

enum class BuiltinCode : int32_t {
#define MIDGE_BUILTIN(name, code) name = (code),
#include "midge/builtin_codes.def"
#undef MIDGE_BUILTIN
};

enum class OptionsType : uint8_t {
  kNone,
  kConv2D,
  kDepthwiseConv2D,
  kConcatEmbeddings,
  kLSHProjection,
  kPool2D,
  kSVDF,
  kRNN,
  kFullyConnected,
  kSoftmax,
  kConcatenation,
  kAdd,
  kL2Norm,
  kLocalResponseNormalization,
  kLSTM,
  kResizeBilinear,
  kCall,
  kReshape,
  kSkipGram,
  kSpaceToDepth,
  kEmbeddingLookupSparse,
  kMul,
  kPad,
  kGather,
  kBatchToSpaceND,
  kSpaceToBatchND,
  kTranspose,
  kReducer,
  kSub,
  kDiv,
  kSqueeze,
  kSequenceRNN,
  kStridedSlice,
  kExp,
  kTopKV2,
  kSplit,
  kLogSoftmax,
  kCast,
  kDequantize,
  kMaximumMinimum,
  kArgMax,
  kLess,
  kNeg,
  kPadV2,
  kGreater,
  kGreaterEqual,
  kLessEqual,
  kSelect,
  kSlice,
  kTransposeConv,
  kSparseToDense,
  kTile,
  kExpandDims,
  kEqual,
  kNotEqual,
  kShape,
  kPow,
  kArgMin,
  kFakeQuant,
  kPack,
  kLogicalOr,
  kOneHot,
  kLogicalAnd,
  kLogicalNot,
  kUnpack,
  kFloorDiv,
  kSquare,
  kZerosLike,
  kFill,
  kBidirectionalSequenceLSTM,
  kBidirectionalSequenceRNN,
  kUnidirectionalSequenceLSTM,
  kFloorMod,
  kRange,
  kResizeNearestNeighbor,
  kLeakyRelu,
  kSquaredDifference,
  kMirrorPad,
  kAbs,
  kSplitV,
  kUnique,
  kReverseV2,
  kAddN,
  kGatherNd,
  kCos,
  kWhere,
  kRank,
  kReverseSequence,
  kMatrixDiag,
  kQuantize,
  kMatrixSetDiag,
  kHardSwish,
  kIf,
  kWhile,
  kDepthToSpace,
  kNonMaxSuppressionV4,
  kNonMaxSuppressionV5,
  kScatterNd,
  kSelectV2,
  kDensify,
  kSegmentSum,
  kBatchMatMul,
  kCumsum,
  kCallOnce,
  kBroadcastTo,
  kRfft2d,
  kConv3D,
  kHashtable,
  kHashtableFind,
  kHashtableImport,
  kHashtableSize,
  kVarHandle,
  kReadVariable,
  kAssignVariable,
  kRandom,
  kBucketize,
  kGelu,
  kDynamicUpdateSlice,
  kUnsortedSegmentProd,
  kUnsortedSegmentMax,
  kUnsortedSegmentMin,
  kUnsortedSegmentSum,
  kATan2,
  kSign,
  kBitcast,
  kBitwiseXor,
  kRightShift,
};

// Each table's fields, by their position in its vtable.
namespace field {
namespace model {
enum : uint8_t { kVersion, kOperatorCodes, kSubgraphs, kDescription, kBuffers, kMetadata = 6 };
}
namespace operator_code {
enum : uint8_t { kOldCode, kCustomName, kVersion, kCode };
}
namespace subgraph {
enum : uint8_t { kTensors, kInputs, kOutputs, kNodes, kName };
}
namespace tensor {
enum : uint8_t {
  kShape,
  kType,
  kBuffer,
  kName,
  kQuantization,
  kIsVariable,
  kSparsity,
  kShapeSignature,
  kHasRank,
  kExternalBuffer = 10
};
}
namespace quantization {
enum : uint8_t { kScales = 2, kZeroPoints, kDetailsType, kAxis = 6 };
}
namespace node {
enum : uint8_t {
  kOperatorCode,
  kInputs,
  kOutputs,
  kOptionsType,
  kOptions,
  kCustomOptions,
  kIntermediates = 8
};
}
namespace buffer {
enum : uint8_t { kData, kOffset, kSize };
}
namespace metadata {
enum : uint8_t { kName, kBuffer };
}
}  // namespace field

}  // namespace midge
