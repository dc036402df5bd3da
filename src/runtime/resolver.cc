#include "runtime/resolver.h"

#include "kernels/compiler.h"

namespace midge {

bool SameOperator(const Signature& signature, const OperatorCode& code) {
  return signature.code == code.code &&
         (signature.custom_name == nullptr || Equals(code.custom_name, signature.custom_name));
}

Type TypeIn(Model& model, Tables tensors, Table node, Slot slot) {
  const auto bits = static_cast<uint32_t>(slot);
  const Vector<int32_t> list = model.Array<int32_t>(
      node, (bits & kOutputSlot) != 0 ? field::node::kOutputs : field::node::kInputs);
  const uint32_t position = bits & (kOutputSlot - 1U);
  return position < list.size() ? model.TypeOf(tensors, list[position]) : Type::kAbsent;
}

namespace {

// Inline, so that a firmware that only calls Resolve pays for no second function.
MIDGE_INLINE bool FindForm(const midge_op& op, Model& model, Tables tensors, Table node,
                           uint32_t& form) {
  const Signature& signature = *op.signature;
  TypeSet types[2];
  for (uint32_t key = 0; key < 2; ++key) {
    const Type type = TypeIn(model, tensors, node, signature.keys[key]);
    // A tensor that is missing, or of a type that nothing takes, has a better message than this
    // one: let any form through, and the checks of the node will refuse it.
    const auto slot = static_cast<uint32_t>(signature.keys[key]);
    const bool required = slot < signature.min_inputs ||
                          (slot >= kOutputSlot && slot - kOutputSlot < signature.min_outputs);
    const bool refused_later = type == Type::kAbsent ? required : BitsOf(type) == 0;
    types[key] = refused_later ? kAnyType : SetOf(type);
  }
  for (form = 0; form < op.form_count; ++form) {
    const Form& candidate = op.forms[form];
    if ((candidate.types[0] & types[0]) != 0 && (candidate.types[1] & types[1]) != 0) return true;
  }
  return false;
}

}  // namespace

bool ChooseForm(const midge_op& op, Model& model, Tables tensors, Table node, uint32_t& form) {
  return FindForm(op, model, tensors, node, form);
}

const midge_op* Resolve(const midge_resolver& resolver, Model& model, Tables tensors, Table node,
                        uint32_t& form) {
  const OperatorCode code = model.Code(model.Scalar<uint32_t>(node, field::node::kOperatorCode));
  for (size_t i = 0; i < resolver.count; ++i) {
    const midge_op* op = resolver.ops[i];
    const Signature& signature = *op->signature;
    if (!SameOperator(signature, code) || code.version > signature.max_version ||
        (signature.min_version != 0 && code.version < signature.min_version)) {
      continue;
    }
    if (FindForm(*op, model, tensors, node, form)) return op;
  }
  return nullptr;
}

const midge_op* FindDecompressor(const midge_resolver& resolver) {
  for (size_t i = 0; i < resolver.count; ++i) {
    if (resolver.ops[i]->signature->custom_name == kCompressionMetadata) return resolver.ops[i];
  }
  return nullptr;
}

}  // namespace midge
