// How an operator is declared; midge/ops/list.def holds the declarations.
#pragma once

#include <stdint.h>

#include "model/schema.h"
#include "model/types.h"

namespace midge {

class Node;

// Checks a node and emits its steps. After a failure the node holds the reason.
using Prepare = bool (*)(Node&);

using TypeSet = uint16_t;

constexpr TypeSet SetOf(Type type) {
  // Three members lie past bit 15; they borrow the bits of types that Midge cannot hold.
  switch (type) {
    case Type::kUint16:
      return 1U << static_cast<int>(Type::kString);
    case Type::kInt4:
      return 1U << static_cast<int>(Type::kComplex128);
    case Type::kAbsent:
      return 1U << static_cast<int>(Type::kVariant);
    case Type::kString:
    case Type::kComplex128:
    case Type::kVariant:
      return 0;
    default:
      return static_cast<TypeSet>(type <= Type::kUint32 ? 1U << static_cast<int>(type) : 0U);
  }
}

inline constexpr TypeSet kF32 = SetOf(Type::kFloat32), kF16 = SetOf(Type::kFloat16),
                         kI4 = SetOf(Type::kInt4), kI8 = SetOf(Type::kInt8),
                         kI16 = SetOf(Type::kInt16), kI32 = SetOf(Type::kInt32),
                         kI64 = SetOf(Type::kInt64), kU8 = SetOf(Type::kUint8),
                         kU16 = SetOf(Type::kUint16), kU32 = SetOf(Type::kUint32),
                         kU64 = SetOf(Type::kUint64), kBool = SetOf(Type::kBool),
                         kC64 = SetOf(Type::kComplex64), kResource = SetOf(Type::kResource);
// What an operator that only moves elements can take.
inline constexpr TypeSet kWholeBytes =
    kF32 | kF16 | kI8 | kI16 | kI32 | kI64 | kU8 | kU16 | kU32 | kU64 | kBool;
// Matches an absent tensor too.
inline constexpr TypeSet kAnyType = 0xFFFF;

// Names one of a node's tensors.
enum class Slot : uint8_t {};
inline constexpr uint8_t kOutputSlot = 0x80;
constexpr Slot In(uint8_t index) { return static_cast<Slot>(index); }
constexpr Slot Out(uint8_t index) { return static_cast<Slot>(kOutputSlot | index); }

// As the most inputs or outputs: any number up to kMaxNodeTensors.
inline constexpr uint8_t kMany = 0xFF;
inline constexpr uint32_t kMaxNodeTensors = 4096;

// What the runtime checks of a node before its prepare function runs.
struct Signature {
  enum Trait : uint8_t {
    kStateful = 1,      // Has state or effects, so is never evaluated during set-up.
    kTakesEmpty = 2,    // Copes with inputs and outputs that have no elements.
    kTakesVarying = 4,  // Copes with inputs made by Node::ProduceVarying.
    kKeepsOutput = 8,   // Uses Node::ProduceState, so its output may be a variable.
  };

  [[nodiscard]] constexpr Signature UpToVersion(uint8_t version) const {
    Signature result = *this;
    result.max_version = version;
    return result;
  }
  // A node whose options are of another type is taken to have none.
  [[nodiscard]] constexpr Signature Options(OptionsType type) const {
    Signature result = *this;
    result.options = type;
    return result;
  }
  // The first `least` inputs must be present; the others may be absent.
  [[nodiscard]] constexpr Signature Inputs(uint8_t least, uint8_t most) const {
    Signature result = *this;
    result.min_inputs = least;
    result.max_inputs = most;
    return result;
  }
  [[nodiscard]] constexpr Signature Outputs(uint8_t least, uint8_t most) const {
    Signature result = *this;
    result.min_outputs = least;
    result.max_outputs = most;
    return result;
  }
  // The two tensors whose types choose the form. Prepare checks the types of all others.
  [[nodiscard]] constexpr Signature TypedBy(Slot first, Slot second) const {
    Signature result = *this;
    result.keys[0] = first;
    result.keys[1] = second;
    return result;
  }
  [[nodiscard]] constexpr Signature With(Trait trait) const {
    Signature result = *this;
    result.traits |= trait;
    return result;
  }

  const char* custom_name;
  uint8_t code;
  uint8_t min_version = 0;
  uint8_t max_version = 1;
  OptionsType options = OptionsType::kNone;
  uint8_t min_inputs = 1;
  uint8_t max_inputs = 1;
  uint8_t min_outputs = 1;
  uint8_t max_outputs = 1;
  Slot keys[2] = {In(0), Out(0)};
  uint8_t traits = 0;
};

constexpr Signature Builtin(BuiltinCode code) { return {nullptr, static_cast<uint8_t>(code)}; }
constexpr Signature Custom(const char* name) {
  return {name, static_cast<uint8_t>(BuiltinCode::CUSTOM)};
}

// A model that has this metadata needs the custom "operator" of the same name in its resolver. Its
// prepare function then runs before every node's own, and calls Node::ReplaceInput.
inline constexpr char kCompressionMetadata[] = "COMPRESSION_METADATA";

struct Form {
  Prepare prepare;
  TypeSet types[2];
};

}  // namespace midge

struct midge_op {
  const midge::Signature* signature;
  const midge::Form* forms;
  uint32_t form_count;
};
