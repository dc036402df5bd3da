// The tables of a model that programs walk. An absent list or string is null.
#pragma once

#include "flatbuffers/flatbuffers.h"

namespace tflite {

enum BuiltinOperator : int32_t {
#define MIDGE_BUILTIN(name, code) BuiltinOperator_##name = (code),
#include "midge/builtin_codes.def"
#undef MIDGE_BUILTIN
  BuiltinOperator_MIN = 0,
  BuiltinOperator_MAX = -1
#define MIDGE_BUILTIN(name, code) +1
#include "midge/builtin_codes.def"
#undef MIDGE_BUILTIN
};

enum TensorType : int8_t {
  TensorType_FLOAT32,
  TensorType_FLOAT16,
  TensorType_INT32,
  TensorType_UINT8,
  TensorType_INT64,
  TensorType_STRING,
  TensorType_BOOL,
  TensorType_INT16,
  TensorType_COMPLEX64,
  TensorType_INT8,
  TensorType_FLOAT64,
  TensorType_COMPLEX128,
  TensorType_UINT64,
  TensorType_RESOURCE,
  TensorType_VARIANT,
  TensorType_UINT32,
  TensorType_UINT16,
  TensorType_INT4,
  TensorType_BFLOAT16
};

// Each gives "" for a value that has no name.
const char* EnumNameBuiltinOperator(BuiltinOperator code);
const char* EnumNameTensorType(TensorType type);

inline const char* const* EnumNamesBuiltinOperator() {
  static const char* const kNames[] = {
#define MIDGE_BUILTIN(name, code) #name,
#include "midge/builtin_codes.def"
#undef MIDGE_BUILTIN
      nullptr};
  return kNames;
}

// Each takes the field's position in its table. Arduino's cores define macros named min and max.
#define MIDGE_SCALAR(position, Type, name, absent) \
  Type name() const { return static_cast<Type>(GetField<Type>(4 + 2 * (position), absent)); }
#define MIDGE_CHILD(position, Type, name) \
  const Type*(name)() const { return GetPointer<const Type*>(4 + 2 * (position)); }
#define MIDGE_STRING(position, name) MIDGE_CHILD(position, flatbuffers::String, name)
#define MIDGE_ARRAY(position, Type, name) MIDGE_CHILD(position, flatbuffers::Vector<Type>, name)
#define MIDGE_TABLES(position, Type, name) MIDGE_ARRAY(position, flatbuffers::Offset<Type>, name)

struct QuantizationParameters : private flatbuffers::Table {
  MIDGE_ARRAY(0, float, min)
  MIDGE_ARRAY(1, float, max)
  MIDGE_ARRAY(2, float, scale)
  MIDGE_ARRAY(3, int64_t, zero_point)
  MIDGE_SCALAR(6, int32_t, quantized_dimension, 0)
};

struct Tensor : private flatbuffers::Table {
  MIDGE_ARRAY(0, int32_t, shape)
  MIDGE_SCALAR(1, TensorType, type, TensorType_FLOAT32)
  MIDGE_SCALAR(2, uint32_t, buffer, 0)
  MIDGE_STRING(3, name)
  MIDGE_CHILD(4, QuantizationParameters, quantization)
  bool is_variable() const { return GetField<uint8_t>(4 + 2 * 5, 0) != 0; }
  MIDGE_ARRAY(7, int32_t, shape_signature)
};

struct OperatorCode : private flatbuffers::Table {
  MIDGE_SCALAR(0, int8_t, deprecated_builtin_code, 0)
  MIDGE_STRING(1, custom_code)
  MIDGE_SCALAR(2, int32_t, version, 1)
  MIDGE_SCALAR(3, BuiltinOperator, builtin_code, BuiltinOperator_ADD)
};

struct Operator : private flatbuffers::Table {
  MIDGE_SCALAR(0, uint32_t, opcode_index, 0)
  MIDGE_ARRAY(1, int32_t, inputs)
  MIDGE_ARRAY(2, int32_t, outputs)
  MIDGE_ARRAY(5, uint8_t, custom_options)
  MIDGE_ARRAY(8, int32_t, intermediates)
};

struct SubGraph : private flatbuffers::Table {
  MIDGE_TABLES(0, Tensor, tensors)
  MIDGE_ARRAY(1, int32_t, inputs)
  MIDGE_ARRAY(2, int32_t, outputs)
  MIDGE_TABLES(3, Operator, operators)
  MIDGE_STRING(4, name)
};

struct Buffer : private flatbuffers::Table {
  MIDGE_ARRAY(0, uint8_t, data)
  MIDGE_SCALAR(1, uint64_t, offset, 0)
  MIDGE_SCALAR(2, uint64_t, size, 0)
};

struct Metadata : private flatbuffers::Table {
  MIDGE_STRING(0, name)
  MIDGE_SCALAR(1, uint32_t, buffer, 0)
};

struct TensorMap : private flatbuffers::Table {
  MIDGE_STRING(0, name)
  MIDGE_SCALAR(1, uint32_t, tensor_index, 0)
};

struct SignatureDef : private flatbuffers::Table {
  MIDGE_TABLES(0, TensorMap, inputs)
  MIDGE_TABLES(1, TensorMap, outputs)
  MIDGE_STRING(2, signature_key)
  MIDGE_SCALAR(4, uint32_t, subgraph_index, 0)
};

inline bool ModelBufferHasIdentifier(const void* buffer) {
  return flatbuffers::BufferHasIdentifier(buffer, "TFL3");
}

// Its address is that of the file's first byte. Bytes that are no model have version 0 and no
// lists; a compiled model has version 3 and no lists.
struct Model {
  Model(const Model&) = delete;

  uint32_t version() const;
  MIDGE_TABLES(1, OperatorCode, operator_codes)
  MIDGE_TABLES(2, SubGraph, subgraphs)
  MIDGE_STRING(3, description)
  MIDGE_TABLES(4, Buffer, buffers)
  MIDGE_ARRAY(5, int32_t, metadata_buffer)
  MIDGE_TABLES(6, Metadata, metadata)
  MIDGE_TABLES(7, SignatureDef, signature_defs)

 private:
  template <typename Pointer>
  Pointer GetPointer(flatbuffers::voffset_t field) const {
    if (!ModelBufferHasIdentifier(this)) return nullptr;
    return flatbuffers::GetRoot<flatbuffers::Table>(this)->GetPointer<Pointer>(field);
  }
};

#undef MIDGE_SCALAR
#undef MIDGE_CHILD
#undef MIDGE_STRING
#undef MIDGE_ARRAY
#undef MIDGE_TABLES

// Old converters fill only the first field, and new ones cap it at 127.
inline BuiltinOperator GetBuiltinCode(const OperatorCode* code) {
  const auto old_code = static_cast<BuiltinOperator>(code->deprecated_builtin_code());
  return code->builtin_code() > old_code ? code->builtin_code() : old_code;
}

}  // namespace tflite

namespace midge {
namespace tflm {

// Whether everything that Midge or the accessors above can reach lies within `size` bytes.
bool IsWholeModel(const void* bytes, size_t size);
// The model if it is whole, or else a stand-in that AllocateTensors refuses.
const tflite::Model* CheckedModel(const void* bytes, size_t size);

}  // namespace tflm
}  // namespace midge

namespace tflite {

// With no length, AllocateTensors can check everything but that the model stays within its array.
inline const Model* GetModel(const void* bytes) { return static_cast<const Model*>(bytes); }

inline const Model* GetModel(const void* bytes, size_t size) {
  return midge::tflm::CheckedModel(bytes, size);
}

#ifdef MIDGE_TFLM_FLATBUFFERS
inline bool VerifyModelBuffer(flatbuffers::Verifier& verifier) {
  return midge::tflm::IsWholeModel(verifier.buffer(), verifier.size());
}
#endif

}  // namespace tflite

namespace flatbuffers {

template <>
inline const tflite::Model* GetRoot<tflite::Model>(const void* buffer) {
  return tflite::GetModel(buffer);
}

}  // namespace flatbuffers
