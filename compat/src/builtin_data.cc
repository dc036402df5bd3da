#include "builtin_data.h"

#include <string.h>

#include "kernels/fixed_point.h"
#include "tensorflow/lite/c/builtin_op_data.h"
#include "tensors.h"

namespace midge::tflm {
namespace {

// A member whose default in the schema is 1.
template <typename T>
struct OneByDefault {
  T& member;
};
template <typename T>
OneByDefault(T&) -> OneByDefault<T>;

// A field that the schema has deprecated.
struct Gap {};

// The structs list their members in the order of the tables' fields.
class Parser {
 public:
  Parser(Model& model, Table node, void* data) : model_(model), node_(node), data_(data) {}

  template <typename Params, typename Fill>
  size_t As(OptionsType type, Fill fill) {
    if (data_ == nullptr) return sizeof(Params);
    memset(data_, 0, sizeof(Params));
    if (model_.Scalar<OptionsType>(node_, field::node::kOptionsType) == type) {
      options_ = model_.Child(node_, field::node::kOptions);
      fill(*static_cast<Params*>(data_));
    }
    return sizeof(Params);
  }

  template <typename... Members>
  void Fields(Members&&... members) {
    ((Read(members), ++field_), ...);
  }

  void List(int32_t* values, int& count) {
    const Vector<int32_t> list = model_.Array<int32_t>(options_, 0);
    count = static_cast<int>(Min<uint32_t>(list.size(), TFLITE_RESHAPE_PARAMS_MAX_DIMENSION_COUNT));
    memcpy(values, list.begin(), static_cast<size_t>(count) * sizeof(int32_t));
  }

 private:
  uint8_t Byte(uint8_t most) { return Min(model_.Scalar<uint8_t>(options_, field_), most); }

  void Read(Gap /*gap*/) {}
  void Read(int& value) { value = model_.Scalar<int>(options_, field_); }
  void Read(float& value) { value = model_.Scalar<float>(options_, field_); }
  void Read(bool& value) { value = model_.Flag(options_, field_); }
  void Read(OneByDefault<int> value) { value.member = model_.Scalar<int>(options_, field_, 1); }
  void Read(OneByDefault<bool> value) { value.member = model_.Flag(options_, field_, true); }
  void Read(TfLiteType& value) { value = TfLiteTypeOf(Byte(UINT8_MAX)); }
  void Read(TfLitePadding& value) { value = static_cast<TfLitePadding>((Byte(2) + 1) % 3); }
  void Read(TfLiteMirrorPaddingMode& value) {
    value = static_cast<TfLiteMirrorPaddingMode>((Byte(2) + 1) % 3);
  }
  void Read(TfLiteFusedActivation& value) {
    value = static_cast<TfLiteFusedActivation>(Byte(kTfLiteActSigmoid) % kTfLiteActSigmoid);
  }
  void Read(TfLiteFullyConnectedWeightsFormat& value) {
    value = static_cast<TfLiteFullyConnectedWeightsFormat>(Byte(1));
  }

  Model& model_;
  Table node_;
  void* data_;
  Table options_ = Table::kAbsent;
  uint32_t field_ = 0;
};

}  // namespace

size_t ParseBuiltinData(Model& model, Table node, int32_t code, void* data) {
  Parser parser(model, node, data);
#define MIDGE_PARSE(Name, options, ...)                        \
  return parser.As<TfLite##Name##Params>(OptionsType::options, \
                                         [&](auto& p) { parser.Fields(__VA_ARGS__); })
  switch (static_cast<BuiltinCode>(code)) {
    case BuiltinCode::CONV_2D:
      MIDGE_PARSE(Conv, kConv2D, p.padding, p.stride_width, p.stride_height, p.activation,
                  OneByDefault{p.dilation_width_factor}, OneByDefault{p.dilation_height_factor},
                  p.quantized_bias_type);
    case BuiltinCode::DEPTHWISE_CONV_2D:
      MIDGE_PARSE(DepthwiseConv, kDepthwiseConv2D, p.padding, p.stride_width, p.stride_height,
                  p.depth_multiplier, p.activation, OneByDefault{p.dilation_width_factor},
                  OneByDefault{p.dilation_height_factor});
    case BuiltinCode::TRANSPOSE_CONV:
      MIDGE_PARSE(TransposeConv, kTransposeConv, p.padding, p.stride_width, p.stride_height,
                  p.activation, p.quantized_bias_type);
    case BuiltinCode::AVERAGE_POOL_2D:
    case BuiltinCode::MAX_POOL_2D:
    case BuiltinCode::L2_POOL_2D:
      MIDGE_PARSE(Pool, kPool2D, p.padding, p.stride_width, p.stride_height, p.filter_width,
                  p.filter_height, p.activation);
    case BuiltinCode::FULLY_CONNECTED:
      MIDGE_PARSE(FullyConnected, kFullyConnected, p.activation, p.weights_format, p.keep_num_dims,
                  p.asymmetric_quantize_inputs, p.quantized_bias_type);
    case BuiltinCode::BATCH_MATMUL:
      MIDGE_PARSE(BatchMatMul, kBatchMatMul, p.adj_x, p.adj_y, p.asymmetric_quantize_inputs);
    case BuiltinCode::SVDF:
      MIDGE_PARSE(SVDF, kSVDF, p.rank, p.activation, p.asymmetric_quantize_inputs);
    case BuiltinCode::UNIDIRECTIONAL_SEQUENCE_LSTM:
      MIDGE_PARSE(UnidirectionalSequenceLSTM, kUnidirectionalSequenceLSTM, p.activation,
                  p.cell_clip, p.proj_clip, p.time_major, p.asymmetric_quantize_inputs,
                  p.diagonal_recurrent_tensors);
    case BuiltinCode::ADD:
      MIDGE_PARSE(Add, kAdd, p.activation, OneByDefault{p.pot_scale_int16});
    case BuiltinCode::SUB:
      MIDGE_PARSE(Sub, kSub, p.activation, OneByDefault{p.pot_scale_int16});
    case BuiltinCode::MUL:
      MIDGE_PARSE(Mul, kMul, p.activation);
    case BuiltinCode::DIV:
      MIDGE_PARSE(Div, kDiv, p.activation);
    case BuiltinCode::L2_NORMALIZATION:
      MIDGE_PARSE(L2Norm, kL2Norm, p.activation);
    case BuiltinCode::LOCAL_RESPONSE_NORMALIZATION:
      MIDGE_PARSE(LocalResponseNorm, kLocalResponseNormalization, p.radius, p.bias, p.alpha,
                  p.beta);
    case BuiltinCode::SOFTMAX:
      MIDGE_PARSE(Softmax, kSoftmax, p.beta);
    case BuiltinCode::LEAKY_RELU:
      MIDGE_PARSE(LeakyRelu, kLeakyRelu, p.alpha);
    case BuiltinCode::GELU:
      MIDGE_PARSE(Gelu, kGelu, p.approximate);
    case BuiltinCode::CONCATENATION:
      MIDGE_PARSE(Concatenation, kConcatenation, p.axis, p.activation);
    case BuiltinCode::RESIZE_BILINEAR:
      MIDGE_PARSE(ResizeBilinear, kResizeBilinear, Gap{}, Gap{}, p.align_corners,
                  p.half_pixel_centers);
    case BuiltinCode::RESIZE_NEAREST_NEIGHBOR:
      MIDGE_PARSE(ResizeNearestNeighbor, kResizeNearestNeighbor, p.align_corners,
                  p.half_pixel_centers);
    case BuiltinCode::SPACE_TO_DEPTH:
      MIDGE_PARSE(SpaceToDepth, kSpaceToDepth, p.block_size);
    case BuiltinCode::DEPTH_TO_SPACE:
      MIDGE_PARSE(DepthToSpace, kDepthToSpace, p.block_size);
    case BuiltinCode::GATHER:
      MIDGE_PARSE(Gather, kGather, p.axis, p.batch_dims);
    case BuiltinCode::MEAN:
    case BuiltinCode::SUM:
    case BuiltinCode::REDUCE_PROD:
    case BuiltinCode::REDUCE_MAX:
    case BuiltinCode::REDUCE_MIN:
    case BuiltinCode::REDUCE_ALL:
    case BuiltinCode::REDUCE_ANY:
      MIDGE_PARSE(Reducer, kReducer, p.keep_dims);
    case BuiltinCode::CUMSUM:
      MIDGE_PARSE(Cumsum, kCumsum, p.exclusive, p.reverse);
    case BuiltinCode::SPLIT:
      MIDGE_PARSE(Split, kSplit, p.num_splits);
    case BuiltinCode::SPLIT_V:
      MIDGE_PARSE(SplitV, kSplitV, p.num_splits);
    case BuiltinCode::STRIDED_SLICE:
      MIDGE_PARSE(StridedSlice, kStridedSlice, p.begin_mask, p.end_mask, p.ellipsis_mask,
                  p.new_axis_mask, p.shrink_axis_mask, p.offset);
    case BuiltinCode::ARG_MAX:
      MIDGE_PARSE(ArgMax, kArgMax, p.output_type);
    case BuiltinCode::ARG_MIN:
      MIDGE_PARSE(ArgMin, kArgMin, p.output_type);
    case BuiltinCode::SHAPE:
      MIDGE_PARSE(Shape, kShape, p.out_type);
    case BuiltinCode::PACK:
      MIDGE_PARSE(Pack, kPack, p.values_count, p.axis);
    case BuiltinCode::UNPACK:
      MIDGE_PARSE(Unpack, kUnpack, p.num, p.axis);
    case BuiltinCode::MIRROR_PAD:
      MIDGE_PARSE(MirrorPadding, kMirrorPad, p.mode);
    case BuiltinCode::IF:
      MIDGE_PARSE(If, kIf, p.then_subgraph_index, p.else_subgraph_index);
    case BuiltinCode::WHILE:
      MIDGE_PARSE(While, kWhile, p.cond_subgraph_index, p.body_subgraph_index);
    case BuiltinCode::CALL_ONCE:
      MIDGE_PARSE(CallOnce, kCallOnce, p.init_subgraph_index);
    case BuiltinCode::RESHAPE:
      return parser.As<TfLiteReshapeParams>(
          OptionsType::kReshape, [&](auto& p) { parser.List(p.shape, p.num_dimensions); });
    case BuiltinCode::SQUEEZE:
      return parser.As<TfLiteSqueezeParams>(
          OptionsType::kSqueeze, [&](auto& p) { parser.List(p.squeeze_dims, p.num_squeeze_dims); });
    default:
      return 0;
  }
#undef MIDGE_PARSE
}

}  // namespace midge::tflm
