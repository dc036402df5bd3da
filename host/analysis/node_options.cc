#include "analysis/node_options.h"

#include <map>

namespace midge::host {
namespace {

struct Field {
  enum Kind { kInteger, kDilation, kReal, kFlag, kPadding };

  uint32_t position;
  const char* name;
  Kind kind = kInteger;
};
using Fields = std::vector<Field>;

Fields Window(const Fields& more) {
  Fields fields = {{0, "padding", Field::kPadding}, {1, "stride_w"}, {2, "stride_h"}};
  fields.insert(fields.end(), more.begin(), more.end());
  return fields;
}

const std::map<OptionsType, Fields>& KnownFields() {
  using Of = OptionsType;
  constexpr auto kDilation = Field::kDilation, kFlag = Field::kFlag;
  static const std::map<OptionsType, Fields> known = {
      {Of::kConv2D,
       Window({{4, "dilation_w_factor", kDilation}, {5, "dilation_h_factor", kDilation}})},
      {Of::kDepthwiseConv2D, Window({{3, "depth_multiplier"},
                                     {5, "dilation_w_factor", kDilation},
                                     {6, "dilation_h_factor", kDilation}})},
      {Of::kTransposeConv, Window({})},
      {Of::kPool2D, Window({{3, "filter_width"}, {4, "filter_height"}})},
      {Of::kFullyConnected, {{2, "keep_num_dims", kFlag}}},
      {Of::kBatchMatMul, {{0, "adj_x", kFlag}, {1, "adj_y", kFlag}}},
      {Of::kSVDF, {{0, "rank"}}},
      {Of::kUnidirectionalSequenceLSTM, {{1, "cell_clip", Field::kReal}, {3, "time_major", kFlag}}},
      {Of::kSoftmax, {{0, "beta", Field::kReal}}},
      {Of::kLeakyRelu, {{0, "alpha", Field::kReal}}},
      {Of::kGelu, {{0, "approximate", kFlag}}},
      {Of::kReducer, {{0, "keep_dims", kFlag}}},
      {Of::kResizeBilinear, {{2, "align_corners", kFlag}, {3, "half_pixel_centers", kFlag}}},
      {Of::kResizeNearestNeighbor, {{0, "align_corners", kFlag}, {1, "half_pixel_centers", kFlag}}},
      {Of::kConcatenation, {{0, "axis"}}},
      {Of::kGather, {{0, "axis"}, {1, "batch_dims"}}},
      {Of::kPack, {{1, "axis"}}},
      {Of::kUnpack, {{1, "axis"}}},
      {Of::kSpaceToDepth, {{0, "block_size"}}},
      {Of::kDepthToSpace, {{0, "block_size"}}},
      {Of::kStridedSlice,
       {{0, "begin_mask"},
        {1, "end_mask"},
        {2, "ellipsis_mask"},
        {3, "new_axis_mask"},
        {4, "shrink_axis_mask"}}},
      {Of::kIf, {{0, "then_subgraph_index"}, {1, "else_subgraph_index"}}},
      {Of::kWhile, {{0, "cond_subgraph_index"}, {1, "body_subgraph_index"}}},
      {Of::kCallOnce, {{0, "init_subgraph_index"}}}};
  return known;
}

Json ValueOf(Model& model, Table options, const Field& field) {
  switch (field.kind) {
    case Field::kReal:
      return model.Scalar<float>(options, field.position);
    case Field::kFlag:
      return model.Flag(options, field.position);
    case Field::kPadding:
      return model.Flag(options, field.position) ? "VALID" : "SAME";
    default:
      return model.Scalar<int32_t>(options, field.position, field.kind == Field::kDilation ? 1 : 0);
  }
}

}  // namespace

JsonObject OptionsOf(Model& model, Table node) {
  const auto known = KnownFields().find(model.Scalar<OptionsType>(node, field::node::kOptionsType));
  if (known == KnownFields().end()) return {};
  const Table table = model.Child(node, field::node::kOptions);
  JsonObject options;
  for (const Field& field : known->second)
    options.push_back({field.name, ValueOf(model, table, field)});
  return options;
}

}  // namespace midge::host
