// Prints the operator list for operator_page.py: a line of tab-separated fields for each form.
#include <fmt/core.h>

#include "analysis/operator_list.h"
#include "ops/operator.h"
#include "runtime/missing.h"
#include "support/text.h"

namespace midge::host {
namespace {

std::string SlotText(Slot slot) {
  const auto value = static_cast<uint8_t>(slot);
  return fmt::format("{} {}", value & kOutputSlot ? "output" : "input", value & ~kOutputSlot);
}

std::string TypesText(TypeSet types) {
  if (types == kAnyType) return "any";
  if (types == kWholeBytes) return "plain";
  std::vector<std::string> names;
  for (uint8_t number = 0; number <= static_cast<uint8_t>(Type::kAbsent); ++number) {
    if (SetOf(Type{number}) & types) names.emplace_back(NameOf(Type{number}));
  }
  return Join(names, ", ");
}

void Print(const ListedOperator& listed) {
  const Signature& signature = *listed.op->signature;
  const std::string name =
      signature.custom_name ? signature.custom_name : BuiltinName(signature.code);
  for (size_t i = 0; i < listed.forms.size(); ++i) {
    const TypeSet* types = listed.op->forms[i].types;
    fmt::print("{}\n", Join({signature.custom_name ? "custom" : "builtin", name,
                             std::to_string(signature.max_version), std::string(listed.name),
                             std::string(listed.forms[i].name), SlotText(signature.keys[0]),
                             TypesText(types[0]), SlotText(signature.keys[1]), TypesText(types[1])},
                            "\t"));
  }
}

}  // namespace
}  // namespace midge::host

int main() {
  for (const auto& listed : midge::host::ListedOperators()) midge::host::Print(listed);
  return 0;
}
