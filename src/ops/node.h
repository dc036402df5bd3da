// All that a prepare function sees and does. A typical one:
//
//   bool PrepareNegFloat32(Node& node) {
//     const Tensor input = node.input(0);
//     Tensor output = node.output(0);
//     MIDGE_TRY(node.Produce(output, input.shape));
//     node.AllowOverlap(output, input, 0);
//     return node.Emit(MIDGE_KERNEL(portable::NegFloat32), CountParams{input.count}, input,
//     output);
//   }
//
// Every call that returns false has recorded why; the first failure is the one reported.
#pragma once

#include <stdint.h>

#include "kernels/call.h"
#include "model/reader.h"
#include "ops/operator.h"
#include "ops/reason.h"
#include "ops/target.h"
#include "ops/tensor.h"

#define MIDGE_TRY(call)        \
  do {                         \
    if (!(call)) return false; \
  } while (false)

// Names a kernel for Node::Emit, with its namespace: MIDGE_KERNEL(dsp::Conv).
#if defined(MIDGE_HOST_TOOLS)
#define MIDGE_KERNEL(kernel) (::midge::NamedKernel{kernel, #kernel})
#else
#define MIDGE_KERNEL(kernel) (::midge::NamedKernel{kernel})
#endif

namespace midge {

class Lowering;
class Scope;

struct NamedKernel {
  Kernel function;
#if defined(MIDGE_HOST_TOOLS)
  const char* name;
#endif
};

// Starts a varying tensor's buffer; its elements follow.
struct VaryingHeader {
  int32_t sizes[8];
};

class Node {
 public:
  // ---- The node. Its signature has been checked, and so has each tensor on its own. ----

  [[nodiscard]] uint32_t input_count() const { return inputs_.size(); }
  [[nodiscard]] uint32_t output_count() const { return outputs_.size(); }
  // An optional input that is left out, or lies past the last, is not present().
  [[nodiscard]] Tensor input(uint32_t index) const;
  // Its shape and ref mean nothing until Produce or Alias.
  [[nodiscard]] Tensor output(uint32_t index) const;
  // Carries only a type and a quantisation. It may not be present().
  [[nodiscard]] Tensor intermediate(uint32_t index) const;

  [[nodiscard]] BuiltinCode code() const { return static_cast<BuiltinCode>(op_->signature->code); }
  [[nodiscard]] const midge_op& op() const { return *op_; }
  [[nodiscard]] uint32_t subgraph_index() const;
  [[nodiscard]] uint32_t index() const { return index_; }

  // The stored quantized_dimension, unchecked; 0 if there is none.
  [[nodiscard]] int32_t QuantizedAxis(const Tensor& tensor) const;
  // Whether the model leaves some of the tensor's sizes, or its rank, to be derived.
  [[nodiscard]] bool HasOpenShape(const Tensor& tensor) const;

  // A constant's elements, or null. A constant may have been computed during set-up.
  template <typename T>
  [[nodiscard]] const T* data(const Tensor& tensor) const {
    return static_cast<const T*>(RawData(tensor));
  }
  // Element `index` (below count) of a constant of int32 or int64, saturated.
  [[nodiscard]] int32_t IntegerAt(const Tensor& tensor, uint32_t index) const;

  // A field of the options table, by its position there; `absent` is the schema's default. Read an
  // enum as int8_t.
  template <typename T>
  [[nodiscard]] MIDGE_INLINE T Option(uint32_t field) const {
    return ValueAt<T>(OptionField(field, sizeof(T)));
  }
  template <typename T>
  [[nodiscard]] MIDGE_INLINE T Option(uint32_t field, T absent) const {
    return ValueAt<T>(OptionField(field, sizeof(T)), absent);
  }
  [[nodiscard]] MIDGE_INLINE bool Flag(uint32_t field) const { return Option<uint8_t>(field) != 0; }
  template <typename T>
  [[nodiscard]] Vector<T> OptionArray(uint32_t field) const {
    return reader().Array<T>(options_, field);
  }
  [[nodiscard]] bool has_options() const { return options_ != Table::kAbsent; }
  [[nodiscard]] Vector<uint8_t> custom_options() const;

#if defined(MIDGE_HOST_TOOLS)
  [[nodiscard]] Target target() const;
  // Tells the profiler how many multiply-accumulates the next step stands for.
  void CountMacs(uint64_t macs);
#else
  // A constant, so that a firmware links only the kernels of its own core.
  static constexpr Target target() { return {}; }
  static void CountMacs(uint64_t /*macs*/) {}
#endif

  // ---- Checks. ----

  // These return false. reasons.def says how the numbers appear in the sentence.
  bool Fail(Reason reason, int32_t needed = 0, int32_t found = 0);
  bool Fail(Reason reason, const Tensor& tensor, int32_t needed = 0);
  bool Fail(Reason reason, const Tensor& tensor, int32_t needed, int32_t found);
  bool FailOnAxis(Reason reason, const Tensor& tensor, uint32_t axis, int32_t needed,
                  int32_t found);

  bool RequireType(const Tensor& tensor, Type type);
  bool RequireRank(const Tensor& tensor, uint32_t rank);
  bool RequireRank(const Tensor& tensor, uint32_t least, uint32_t most);
  // The axis must exist.
  bool RequireSize(const Tensor& tensor, uint32_t axis, uint32_t size);
  bool RequireShape(const Tensor& tensor, Shape shape);
  bool RequireCount(const Tensor& tensor, uint32_t count);
  bool RequireConstant(const Tensor& tensor);
  // A constant of int32 or int64.
  bool RequireIntegers(const Tensor& tensor);
  // A scale above 0.
  bool RequireQuantized(const Tensor& tensor);
  // Turns an axis that may count from the end into one below `rank`.
  bool ResolveAxis(const Tensor& tensor, int32_t axis, uint32_t rank, uint32_t& resolved);
  // Gives one scale, or one for each index of `axis`; each is finite and may be 0. Where there are
  // several, every zero point is 0.
  bool ChannelScales(const Tensor& tensor, uint32_t axis, Vector<float>& scales);

  // ---- Results. Every output gets one of the first five. ----

  // Gives the output its buffer, once `derived` agrees with the stored shape (axes of 1 aside).
  // Where the model left the shape open, it takes the derived one.
  bool Produce(Tensor& output, Shape derived);
  // As Produce, but the output shares the bytes of `source`, which must be as many.
  bool Alias(Tensor& output, Shape derived, const Tensor& source);
  // For an output of its stored shape that keeps its content between invokes, as a variable does.
  bool ProduceState(Tensor& output);
  // As Produce, for values that prepare knows.
  bool ProduceConstant(Tensor& output, Shape derived, const void* values);
  // For an output whose sizes are known only at run time, and are at most `largest`. The kernel
  // writes a VaryingHeader first. Only operators with kTakesVarying can read it.
  bool ProduceVarying(Tensor& output, Shape largest);

  // Lets the output overlap an input that nothing reads later, provided that it starts at least
  // `lead` bytes before it; 0 allows working in place. An output may name two inputs.
  void AllowOverlap(const Tensor& output, const Tensor& input, uint32_t lead);

  // Memory that lives while this node's steps run, with any content at first.
  Ref Scratch(uint32_t bytes);
  // Memory that lives from one invoke to the next. It is zero after set-up and after a reset.
  Ref State(uint32_t bytes);

  // Memory that prepare fills and kernels read. The result is null when set-up only measures the
  // arena: then skip the filling, and carry on. Its size must not depend on whether it was null.
  template <typename T>
  T* NewTable(uint32_t count, Ref& ref) {
    static_assert(alignof(T) <= 8);
    return static_cast<T*>(RawTable(count, sizeof(T), ref));
  }

  // Appends a step. Params are plain data with no pointers, no 64-bit fields and no unnamed
  // padding. Each operand is a Tensor or a Ref. A node of small integer outputs whose inputs are
  // all constant is run here and now, and its outputs become constants.
  template <typename Params, typename... Operands>
  bool Emit(NamedKernel kernel, const Params& params, const Operands&... operands) {
    static_assert(alignof(Params) <= 4 && sizeof(Params) <= UINT16_MAX);
    const Ref refs[sizeof...(Operands) + (sizeof...(Operands) == 0)] = {operands...};
    return EmitStep(kernel, &params, refs, {sizeof(Params), sizeof...(Operands)});
  }

  struct StepSize {
    uint16_t params_bytes;
    uint16_t operand_count;
  };
  // Emit, for a number of operands or a size of params that only prepare knows.
  bool EmitStep(NamedKernel kernel, const void* params, const Ref* operands, StepSize size);

  // Makes the next step a ranged one, of this many units. Other steps have the range [0, 1).
  // Budgets go by the cycles of a unit; with none given, they are guessed from the operands' sizes.
  void SetRange(uint32_t units, uint32_t unit_cycles = 0);
  // For a kernel that is fastest with a multiple of `grain` units, 1 to 8. Any range must be right.
  void SetRange(uint32_t units, uint32_t unit_cycles, uint32_t grain);
  // The next step calls the application's own code, so a cancel after it asks for a reset.
  void SetRunsUserCode();
  // Makes the next step run on each reset, after the state is zeroed, instead of on each invoke. It
  // may use only state, tables and constants.
  void SetRunsOnReset();

  // ---- For compressed weights (kCompressionMetadata). ----

  // The content of the model's metadata of that name, or of one of its buffers; empty if none.
  [[nodiscard]] Bytes Metadata(const char* name) const;
  [[nodiscard]] Bytes ModelBuffer(uint32_t buffer) const;
  // What the file holds for a tensor, whatever its shape says.
  [[nodiscard]] Bytes StoredBytes(const Tensor& tensor) const;
  // An operand for bytes that lie in the model.
  [[nodiscard]] Ref RefOf(Bytes bytes) const;
  // This node reads `scratch` in place of the input.
  void ReplaceInput(const Tensor& input, Ref scratch);

  // ---- For control flow and the runtime. ----

  Node(Scope& scope, uint32_t index, const midge_op* op);
  [[nodiscard]] Scope& scope() const { return scope_; }
  [[nodiscard]] Reader& reader() const;

 private:
  friend class Scope;

  [[nodiscard]] const void* OptionField(uint32_t field, uint32_t bytes) const;
  [[nodiscard]] const void* RawData(const Tensor& tensor) const;
  void* RawTable(uint32_t count, uint32_t element_bytes, Ref& ref);
  bool SettleShape(Tensor& output, Shape derived);

  Scope& scope_;
  const midge_op* op_;
  Vector<int32_t> inputs_;
  Vector<int32_t> outputs_;
  Table options_ = Table::kAbsent;
  uint16_t index_;
  bool folding_ = false;
};

}  // namespace midge
