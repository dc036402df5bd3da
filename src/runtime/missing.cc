#include "runtime/missing.h"

#include "runtime/resolver.h"

namespace midge {
namespace {

// The operator list with names in place of prepare functions.
struct ListedForm {
  const char* name;
  TypeSet types[2];
};

struct ListedOperator {
  const char* name;
  Signature signature;
  const ListedForm* forms;
  uint32_t form_count;
};

#define MIDGE_OP(name, signature, ...) constexpr ListedForm k##name##Forms[] = {__VA_ARGS__};
#define MIDGE_FORM(name, form, prepare, first, second) {#form, {first, second}},
#include "midge/ops/list.def"
#undef MIDGE_FORM
#undef MIDGE_OP

constexpr ListedOperator kListed[] = {
#define MIDGE_OP(name, signature, ...) \
  {#name, signature, k##name##Forms, sizeof k##name##Forms / sizeof(ListedForm)},
#include "midge/ops/list.def"
#undef MIDGE_OP
};

MissingOperator LookUp(Model& model, const OperatorCode& code, Tables tensors, Table node) {
  MissingOperator missing{code, nullptr, nullptr, {Type::kAbsent, Type::kAbsent}, nullptr};
  for (const ListedOperator& listed : kListed) {
    if (!SameOperator(listed.signature, code)) continue;
    missing.signature = &listed.signature;
    missing.name = listed.name;
    for (uint32_t key = 0; key < 2; ++key) {
      missing.types[key] = TypeIn(model, tensors, node, listed.signature.keys[key]);
    }
    for (uint32_t i = listed.form_count; i-- != 0;) {
      const ListedForm& form = listed.forms[i];
      if ((form.types[0] & SetOf(missing.types[0])) != 0 &&
          (form.types[1] & SetOf(missing.types[1])) != 0) {
        missing.form = form.name;
      }
    }
  }
  return missing;
}

void VisitCode(Model& model, uint32_t code, const midge_resolver& resolver, MissingVisitor visit,
               void* context) {
  // One bit for each pair of types that has been reported; the rare types share a bit.
  constexpr uint32_t kTypes = 20;
  uint32_t seen[kTypes] = {};
  const auto slot = [](Type type) {
    return static_cast<uint32_t>(type) < kTypes ? static_cast<uint32_t>(type) : kTypes - 1;
  };
  uint32_t budget = kMaxNodes;
  for (uint32_t subgraph = 0; subgraph < model.subgraphs.size() && subgraph < kMaxSubgraphs;
       ++subgraph) {
    const Tables nodes = model.Nodes(subgraph);
    const Tables tensors = model.Tensors(subgraph);
    for (uint32_t i = 0; i < nodes.size() && budget != 0; ++i, --budget) {
      const Table node = model.At(nodes, i);
      uint32_t form = 0;
      if (model.Scalar<uint32_t>(node, field::node::kOperatorCode) != code ||
          Resolve(resolver, model, tensors, node, form) != nullptr) {
        continue;
      }
      const MissingOperator missing = LookUp(model, model.Code(code), tensors, node);
      uint32_t& row = seen[slot(missing.types[0])];
      const uint32_t bit = uint32_t{1} << slot(missing.types[1]);
      if ((row & bit) == 0) visit(context, missing);
      row |= bit;
    }
  }
}

}  // namespace

const char* BuiltinName(int32_t code) {
  // One string is smaller than a table of pointers.
  const char* name =
#define MIDGE_BUILTIN(name, code) #name "\0"
#include "midge/builtin_codes.def"
#undef MIDGE_BUILTIN
      ;
  for (; code > 0 && *name != '\0'; --code) {
    while (*name++ != '\0') {
    }
  }
  return code == 0 && *name != '\0' ? name : nullptr;
}

void WriteOperatorName(Text& text, const OperatorCode& code) {
  const char* name = BuiltinName(code.code);
  if (code.code == static_cast<int32_t>(BuiltinCode::CUSTOM)) {
    text << "custom " << code.custom_name;
  } else if (name != nullptr) {
    text << name;
  } else {
    text << "built-in operator " << code.code;
  }
}

void VisitMissing(Model& model, const midge_resolver& resolver, MissingVisitor visit,
                  void* context) {
  for (uint32_t code = 0; code < model.codes.size() && code < kMaxOperatorCodes; ++code) {
    VisitCode(model, code, resolver, visit, context);
  }
}

}  // namespace midge
