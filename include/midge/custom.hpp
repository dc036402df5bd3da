// Write an operator as a struct. The parameters of its Invoke say what tensors it takes:
//
//   struct Negate {
//     static constexpr midge::OperatorId kId = midge::Named("Negate");
//     void Invoke(midge::Input<float> x, midge::Output<float> y) const {
//       for (size_t i = 0; i < y.size(); ++i) y[i] = -x[i];
//     }
//   };
//   const midge::Operator* const operators[] = {midge::OperatorOf<Negate>(), midge::op::Add};
//
// docs/custom-operators.md has the rest.
#ifndef MIDGE_CUSTOM_HPP_
#define MIDGE_CUSTOM_HPP_

#include "midge/midge.hpp"

namespace midge {

class Node;
struct Call;
enum class Outcome : uint8_t;

enum class BuiltinCode : int32_t;

namespace builtin {
#define MIDGE_BUILTIN(name, code) inline constexpr BuiltinCode name{code};
#include "midge/builtin_codes.def"
#undef MIDGE_BUILTIN
}  // namespace builtin

struct OperatorId {
  const char* name;
  BuiltinCode code;
  uint8_t lowest_version;
  uint8_t highest_version;
};

constexpr OperatorId Named(const char* name) { return {name, builtin::CUSTOM, 0, UINT8_MAX}; }

// Put it before the built-in operator in the resolver, which then takes the nodes that it leaves.
constexpr OperatorId Replacing(BuiltinCode code, uint8_t lowest_version = 0,
                               uint8_t highest_version = UINT8_MAX) {
  return {nullptr, code, lowest_version, highest_version};
}

template <typename T>
struct Elements {
  [[nodiscard]] T* begin() const { return static_cast<T*>(tensor.data); }
  [[nodiscard]] T* end() const { return begin() + size(); }
  [[nodiscard]] size_t size() const { return tensor.bytes / sizeof(T); }
  T& operator[](size_t index) const { return begin()[index]; }
  // 1 for a scalar.
  [[nodiscard]] size_t last_dim() const {
    return tensor.rank == 0 ? 1 : static_cast<size_t>(tensor.dims[tensor.rank - 1]);
  }

  midge_tensor tensor;
};

// The node's inputs and outputs, each in order.
template <typename T>
struct Input : Elements<const T> {};
template <typename T>
struct Output : Elements<T> {};
// Memory that Prepare reserved. State is zero after set-up and after a reset.
template <typename T>
struct Scratch : Elements<T> {};
template <typename T>
struct State : Elements<T> {};

namespace custom_detail {

enum class Role : uint8_t { kInput, kOutput, kScratch, kState };

struct Parameter {
  Role role;
  midge_type type;
};

inline constexpr size_t kMaxParameters = 8;
inline constexpr size_t kMaxOperatorBytes = 64;

struct Definition {
  OperatorId id;
  const Parameter* parameters;
  size_t parameter_count;
  size_t operator_bytes;
  bool (*prepare)(Node&);
  Outcome (*kernel)(Call&);
};

}  // namespace custom_detail

// What an operator's optional `bool Prepare(midge::Preparation&)` works with. Set-up may call it
// more than once for a node, each time on a new object.
class Preparation {
 public:
  // Only a constant has data. Past the last tensor, all is zero.
  [[nodiscard]] TensorView input(size_t index) const;
  [[nodiscard]] TensorView output(size_t index) const;

  // From a custom operator's FlexBuffer map of options.
  int32_t Int(const char* key, int32_t absent = 0);
  float Float(const char* key, float absent = 0);
  // A field of a replaced operator's options, by its position in the schema. An enum or a bool is
  // an int8_t; the other types are int32_t and float.
  template <typename T>
  [[nodiscard]] T Option(uint32_t field, T absent = T{}) const;

  // These say what is wrong, and return false, unless the model agrees.
  bool RequireOutputShape(size_t index, const int32_t* dims, size_t rank);
  bool RequireSameShape(size_t input_index, size_t output_index);

  void ReserveScratch(size_t bytes) { scratch_bytes_ = bytes; }
  void ReserveState(size_t bytes) { state_bytes_ = bytes; }

  // For OperatorOf.
  Preparation(Node& node, const custom_detail::Definition& definition)
      : node_(node), definition_(definition) {}
  bool CheckTypes();
  bool Emit(const void* op);

 private:
  Node& node_;
  const custom_detail::Definition& definition_;
  size_t scratch_bytes_ = 0;
  size_t state_bytes_ = 0;
  uint32_t shaped_outputs_ = 0;
  bool bad_options_ = false;
};

namespace custom_detail {

struct Storage {
  alignas(void*) unsigned char bytes[8 * sizeof(void*) + 16];
  const Operator* op;
};

const Operator* Define(const Definition& definition, Storage& storage);
const void* OperatorIn(const Call& call);
midge_tensor Fetch(const Call& call, size_t parameter);
Outcome Finish(Call& call, bool succeeded);

// Some toolchains have no C++ library, so the few traits that are needed are here.
template <typename A, typename B>
inline constexpr bool kSame = false;
template <typename A>
inline constexpr bool kSame<A, A> = true;
template <typename>
using Void = void;

template <size_t... kIndices>
struct Indices {};
template <size_t kCount, size_t... kIndices>
struct IndicesBelow : IndicesBelow<kCount - 1, kCount - 1, kIndices...> {};
template <size_t... kIndices>
struct IndicesBelow<0, kIndices...> : Indices<kIndices...> {};

template <typename T>
constexpr midge_type TypeOf() {
  constexpr bool kSigned = static_cast<T>(-1) < static_cast<T>(1);
  static_assert(sizeof(T) <= 8, "a tensor's elements are numbers");
  if (kSame<const T, const bool>) return MIDGE_BOOL;
  if (kSame<const T, const float> || kSame<const T, const double>)
    return sizeof(T) == 4 ? MIDGE_FLOAT32 : MIDGE_FLOAT64;
  if (sizeof(T) == 1) return kSigned ? MIDGE_INT8 : MIDGE_UINT8;
  if (sizeof(T) == 2) return kSigned ? MIDGE_INT16 : MIDGE_UINT16;
  if (sizeof(T) == 4) return kSigned ? MIDGE_INT32 : MIDGE_UINT32;
  return kSigned ? MIDGE_INT64 : MIDGE_UINT64;
}

template <typename T>
constexpr Parameter Describe(Input<T>*) {
  return {Role::kInput, TypeOf<T>()};
}
template <typename T>
constexpr Parameter Describe(Output<T>*) {
  return {Role::kOutput, TypeOf<T>()};
}
template <typename T>
constexpr Parameter Describe(Scratch<T>*) {
  return {Role::kScratch, MIDGE_UINT8};
}
template <typename T>
constexpr Parameter Describe(State<T>*) {
  return {Role::kState, MIDGE_UINT8};
}

template <typename Op, typename = void>
inline constexpr bool kHasPrepare = false;
template <typename Op>
inline constexpr bool kHasPrepare<Op, Void<decltype(&Op::Prepare)>> = true;

template <typename Op, typename Invoke>
struct Binding {
  static_assert(sizeof(Op) == 0, "Invoke must be a const member function");
};

template <typename Op, typename Result, typename... Views>
struct Binding<Op, Result (Op::*)(Views...) const> {
  static_assert(__is_trivially_copyable(Op) && alignof(Op) <= 4 && sizeof(Op) <= kMaxOperatorBytes,
                "an operator is at most 64 bytes of plain data, with no pointer or 64-bit member");
  static_assert(sizeof...(Views) >= 1 && sizeof...(Views) <= kMaxParameters,
                "Invoke takes 1 to 8 parameters");
  static_assert(kSame<Result, void> || kSame<Result, bool>, "Invoke returns void or bool");

  static bool Prepare(Node& node) {
    Op op{};
    Preparation preparation(node, kDefinition);
    if (!preparation.CheckTypes()) return false;
    if constexpr (kHasPrepare<Op>) {
      if (!op.Prepare(preparation)) return false;
    }
    return preparation.Emit(&op);
  }

  template <size_t... kIndices>
  static bool Run(const Call& call, Indices<kIndices...> /*indices*/) {
    const Op& op = *static_cast<const Op*>(OperatorIn(call));
    if constexpr (kSame<Result, void>) {
      op.Invoke(Views{{Fetch(call, kIndices)}}...);
      return true;
    } else {
      return op.Invoke(Views{{Fetch(call, kIndices)}}...);
    }
  }

  static Outcome Kernel(Call& call) {
    return Finish(call, Run(call, IndicesBelow<sizeof...(Views)>()));
  }

  static constexpr Parameter kParameters[] = {Describe(static_cast<Views*>(nullptr))...};
  static constexpr Definition kDefinition = {
      Op::kId, kParameters, sizeof...(Views), __is_empty(Op) ? 0 : sizeof(Op), Prepare, Kernel};
};

}  // namespace custom_detail

// For a resolver. Make the first call for each Op from one thread.
template <typename Op>
const Operator* OperatorOf() {
  static custom_detail::Storage storage;
  return custom_detail::Define(custom_detail::Binding<Op, decltype(&Op::Invoke)>::kDefinition,
                               storage);
}

}  // namespace midge

#endif  // MIDGE_CUSTOM_HPP_
