// What lies behind midge/custom.hpp.
#include <string.h>

#include "kernels/fixed_point.h"
#include "midge/custom.hpp"
#include "model/flex_map.h"
#include "runtime/scope.h"

namespace midge {
namespace {

using custom_detail::Parameter;
using custom_detail::Role;

struct Defined {
  static void* operator new(size_t /*bytes*/, unsigned char* place) { return place; }
  static void operator delete(void* /*object*/, unsigned char* /*place*/) {}

  Signature signature;
  Form form;
  midge_op op;
};
static_assert(sizeof(Defined) <= sizeof(custom_detail::Storage::bytes));

// The step's operands are the parameters' buffers, and its params are these records, after their
// count, and then the operator.
struct Record {
  uint32_t bytes;
  float scale;
  int32_t zero_point;
  uint32_t type;
  Dims shape;
};

struct Params {
  uint32_t count;
  Record records[custom_detail::kMaxParameters];
  uint8_t room_for_operator[custom_detail::kMaxOperatorBytes];
};

TensorView ViewOf(const Node& node, const Tensor& tensor) {
  if (!tensor.present()) return {};
  return {{const_cast<void*>(node.data<void>(tensor)), tensor.bytes(), tensor.shape.begin(),
           static_cast<int32_t>(tensor.rank()), static_cast<midge_type>(tensor.type), tensor.scale,
           tensor.zero_point}};
}

uint32_t Narrow(size_t number) { return static_cast<uint32_t>(Min<size_t>(number, kMaxOffset)); }

}  // namespace

const Operator* custom_detail::Define(const Definition& definition, Storage& storage) {
  if (storage.op != nullptr) return storage.op;
  const OperatorId& id = definition.id;
  // The first input and output choose the operator, so another may take the other types.
  uint8_t counts[2] = {};
  Form form = {definition.prepare, {kAnyType, kAnyType}};
  for (size_t i = 0; i < definition.parameter_count; ++i) {
    const Parameter parameter = definition.parameters[i];
    const auto side = static_cast<size_t>(parameter.role);
    if (side < 2 && counts[side]++ == 0 && id.name == nullptr) {
      form.types[side] = SetOf(static_cast<Type>(parameter.type));
    }
  }
  Signature signature = Builtin(id.code)
                            .UpToVersion(id.highest_version)
                            .Inputs(counts[0], counts[0])
                            .Outputs(counts[1], counts[1])
                            .With(Signature::kStateful);
  signature.custom_name = id.name;
  signature.min_version = id.lowest_version;
  auto* defined = new (storage.bytes) Defined{signature, form, {}};
  defined->op = {&defined->signature, &defined->form, 1};
  return storage.op = &defined->op;
}

const void* custom_detail::OperatorIn(const Call& call) {
  const auto* count = static_cast<const uint32_t*>(call.raw_params);
  return reinterpret_cast<const Record*>(count + 1) + *count;
}

midge_tensor custom_detail::Fetch(const Call& call, size_t parameter) {
  const Record& record =
      reinterpret_cast<const Record*>(static_cast<const uint32_t*>(call.raw_params) + 1)[parameter];
  return {call.operand<void>(static_cast<uint32_t>(parameter)),
          record.bytes,
          record.shape.sizes,
          static_cast<int32_t>(record.shape.rank),
          static_cast<midge_type>(record.type),
          record.scale,
          record.zero_point};
}

Outcome custom_detail::Finish(Call& call, bool succeeded) {
  return succeeded ? Outcome::kDone : call.Fail(Outcome::kCustomFailed, 0, 1);
}

TensorView Preparation::input(size_t index) const {
  return ViewOf(node_, node_.input(Narrow(index)));
}
TensorView Preparation::output(size_t index) const {
  return ViewOf(node_, node_.output(Narrow(index)));
}

int32_t Preparation::Int(const char* key, int32_t absent) {
  FlexMap options(node_.custom_options().begin(), node_.custom_options().size());
  const int32_t value = options.Int(key, absent);
  bad_options_ |= options.damaged();
  return value;
}

float Preparation::Float(const char* key, float absent) {
  FlexMap options(node_.custom_options().begin(), node_.custom_options().size());
  const float value = options.Float(key, absent);
  bad_options_ |= options.damaged();
  return value;
}

template <typename T>
T Preparation::Option(uint32_t field, T absent) const {
  Model& model = node_.scope().lowering().model;
  const Table node = model.At(model.Nodes(node_.subgraph_index()), node_.index());
  return model.Scalar<T>(model.Child(node, field::node::kOptions), field, absent);
}
template int8_t Preparation::Option(uint32_t, int8_t) const;
template int32_t Preparation::Option(uint32_t, int32_t) const;
template float Preparation::Option(uint32_t, float) const;

bool Preparation::RequireOutputShape(size_t index, const int32_t* dims, size_t rank) {
  Tensor output = node_.output(Narrow(index));
  MIDGE_TRY(output.present());
  if (rank > kMaxRank) {
    return node_.Fail(Reason::kRankTooHigh, output, kMaxRank, static_cast<int32_t>(Narrow(rank)));
  }
  Dims shape;
  for (size_t axis = 0; axis < rank; ++axis) shape.Append(dims[axis]);
  if ((shaped_outputs_ >> index & 1) != 0) return node_.RequireShape(output, shape);
  shaped_outputs_ |= uint32_t{1} << index;
  return node_.Produce(output, shape);
}

bool Preparation::RequireSameShape(size_t input_index, size_t output_index) {
  const TensorView model = input(input_index);
  return RequireOutputShape(output_index, model.dims, static_cast<size_t>(model.rank));
}

bool Preparation::CheckTypes() {
  uint32_t inputs = 0;
  uint32_t outputs = 0;
  for (size_t i = 0; i < definition_.parameter_count; ++i) {
    const Parameter parameter = definition_.parameters[i];
    if (parameter.role > Role::kOutput) continue;
    const Tensor tensor =
        parameter.role == Role::kInput ? node_.input(inputs++) : node_.output(outputs++);
    MIDGE_TRY(node_.RequireType(tensor, static_cast<Type>(parameter.type)));
  }
  return true;
}

bool Preparation::Emit(const void* op) {
  if (bad_options_)
    return node_.Fail(Reason::kOptionsNotNumbers, FlexMap::kMaxEntries,
                      static_cast<int32_t>(node_.custom_options().size()));
  Params params{};
  Ref operands[custom_detail::kMaxParameters];
  params.count = static_cast<uint32_t>(definition_.parameter_count);
  uint32_t inputs = 0;
  uint32_t outputs = 0;
  for (uint32_t i = 0; i < params.count; ++i) {
    const Role role = definition_.parameters[i].role;
    Record& record = params.records[i];
    if (role > Role::kOutput) {
      record.bytes = Narrow(role == Role::kScratch ? scratch_bytes_ : state_bytes_);
      operands[i] =
          role == Role::kScratch ? node_.Scratch(record.bytes) : node_.State(record.bytes);
      continue;
    }
    Tensor tensor = role == Role::kInput ? node_.input(inputs++) : node_.output(outputs);
    if (role == Role::kOutput && (shaped_outputs_ >> outputs++ & 1) == 0) {
      MIDGE_TRY(node_.Produce(tensor, tensor.shape));
    }
    operands[i] = tensor;
    record = {tensor.bytes(), tensor.scale, tensor.zero_point, static_cast<uint32_t>(tensor.type),
              Dims(tensor.shape)};
  }
  const size_t offset = sizeof params.count + params.count * sizeof(Record);
  memcpy(reinterpret_cast<uint8_t*>(&params) + offset, op, definition_.operator_bytes);
  node_.SetRunsUserCode();
  return node_.EmitStep(MIDGE_KERNEL(definition_.kernel), &params, operands,
                        {static_cast<uint16_t>(offset + definition_.operator_bytes),
                         static_cast<uint16_t>(params.count)});
}

}  // namespace midge
