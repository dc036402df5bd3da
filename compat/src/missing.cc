// What the resolver lacks, or has only for older versions, in the terms of TFLM's API.
#include "runtime/missing.h"

#include "model_access.h"
#include "reporting.h"
#include "runtime/resolver.h"
#include "runtime/text.h"

namespace midge::tflm {
namespace {

bool HasForm(const midge_op& op, const Type* types) {
  for (uint32_t i = 0; i < op.form_count; ++i) {
    const TypeSet* takes = op.forms[i].types;
    if ((takes[0] & SetOf(types[0])) != 0 && (takes[1] & SetOf(types[1])) != 0) return true;
  }
  return false;
}

class Lister {
 public:
  explicit Lister(const Session& session) : session_(session), model_(OpenModel(session.model)) {}

  void Run() {
    Visit(&Lister::NameProblem);
    const bool compressed = model_.Metadata(kCompressionMetadata).data != nullptr &&
                            session_.decompress == nullptr &&
                            session_.resolver->FindOp(kCompressionMetadata) == nullptr;
    if (compressed) Print(log(), "The model's weights are compressed.");

    const ResolverHistory& history = session_.resolver->history();
    if (absent_ + (compressed ? 1 : 0) != 0) {
      Print(log(), history.turned_away == 0 ? "Add these lines:" : "These calls must succeed:");
      Visit(&Lister::GiveLine);
      if (compressed) Print(log(), "  resolver.AddCompressedWeights();");
    }
    const unsigned lines = absent_ + (compressed ? 1 : 0);
    if (history.turned_away != 0) {
      const unsigned more = history.turned_away > lines ? history.turned_away : lines;
      Print(log(),
            "The resolver was full: its size is %u, so it turned away %u more. Declare it as "
            "MicroMutableOpResolver<%u>, and check what each Add returns.",
            history.capacity, history.turned_away, history.capacity + more);
    } else if (lines != 0 && history.capacity != 0) {
      Print(log(), "Leave room for %u more in the MicroMutableOpResolver<%u>.", lines,
            history.capacity);
    }
    if (history.without_invoke != 0) {
      Print(log(), "The resolver turned away a registration that had no invoke function.");
    }
  }

 private:
  using Step = void (Lister::*)(const MissingOperator&, const TFLMRegistration*);

  [[nodiscard]] const Log& log() const { return session_.log; }

  // With an empty resolver, VisitMissing meets every code and pair of types that the model uses.
  void Visit(Step step) {
    step_ = step;
    for (uint32_t& word : seen_) word = 0;
    VisitMissing(
        model_, {},
        [](void* context, const MissingOperator& used) {
          auto& self = *static_cast<Lister*>(context);
          const TFLMRegistration* found =
              FindRegistration(*self.session_.resolver, self.model_, used.code);
          if (found != nullptr || self.IsFirst(used.code)) (self.*self.step_)(used, found);
        },
        this);
  }

  // Whether this operator, in any version, has not been met yet.
  bool IsFirst(const OperatorCode& code) {
    for (uint32_t i = 0; i < model_.codes.size() && i < kMaxOperatorCodes; ++i) {
      const OperatorCode other = model_.Code(i);
      if (other.code != code.code || !Equals(other.custom_name, code.custom_name)) continue;
      const bool first = (seen_[i / 32] >> i % 32 & 1) == 0;
      seen_[i / 32] |= uint32_t{1} << i % 32;
      return first;
    }
    return true;
  }

  // Quoted, shortened and cleaned, since it comes from the model.
  const char* Quoted(Vector<char> name) {
    Text(name_, sizeof name_) << name;
    return name_;
  }

  void NameProblem(const MissingOperator& used, const TFLMRegistration* found) {
    const auto code = static_cast<tflite::BuiltinOperator>(used.code.code);
    const char* name = code == tflite::BuiltinOperator_CUSTOM
                           ? Quoted(used.code.custom_name)
                           : tflite::EnumNameBuiltinOperator(code);
    if (found == nullptr) {
      ++absent_;
      if (code == tflite::BuiltinOperator_CUSTOM) {
        Print(log(), "Failed to get registration from op code CUSTOM: %s", name);
      } else if (*name == '\0') {
        --absent_;
        Print(log(), "Op builtin_code out of range: %d. The model is damaged, or too new.",
              static_cast<int>(code));
      } else {
        Print(log(), "Didn't find op for builtin opcode '%s' version '%d'", name,
              static_cast<int>(used.code.version));
        Print(log(), "Failed to get registration from op code %s", name);
      }
    } else if (found->invoke == InvokeNative && found->midge != nullptr &&
               !HasForm(*found->midge, used.types)) {
      Print(log(), "%s has no kernel for %s with %s here.", name, NameOf(used.types[0]),
            NameOf(used.types[1]));
      if (used.form != nullptr) {
        Print(log(), "Its registration is a narrow one. Call resolver.Add%s(); with no argument.",
              used.name);
      } else {
        Print(log(), "Convert the model to full int8 or float32, or register your own.");
      }
    }
  }

  void GiveLine(const MissingOperator& used, const TFLMRegistration* found) {
    const char* builtin = BuiltinName(used.code.code);
    if (found != nullptr || builtin == nullptr) return;
    if (used.name != nullptr) {
      Print(log(), "  resolver.Add%s();", used.name);
    } else if (used.code.code == tflite::BuiltinOperator_CUSTOM) {
      Print(log(), "  resolver.AddCustom(%s, &your_registration);", Quoted(used.code.custom_name));
    } else {
      Print(log(), "  resolver.AddBuiltin(tflite::BuiltinOperator_%s, your_registration);",
            builtin);
    }
  }

  const Session& session_;
  Model model_;
  Step step_ = nullptr;
  unsigned absent_ = 0;
  uint32_t seen_[kMaxOperatorCodes / 32] = {};
  char name_[96] = {};
};

}  // namespace

void ListMissing(const Session& session) { Lister(session).Run(); }

void WarnOfVersions(const Session& session) {
  Model model = OpenModel(session.model);
  for (uint32_t i = 0; i < model.codes.size() && i < kMaxOperatorCodes; ++i) {
    const OperatorCode code = model.Code(i);
    const TFLMRegistration* found = FindRegistration(*session.resolver, model, code);
    if (found == nullptr || found->invoke != InvokeNative || found->midge == nullptr) continue;
    const Signature& signature = *found->midge->signature;
    if (code.version <= signature.max_version) continue;
    Print(session.log,
          "Warning: the model uses %s version %d, but Midge knows versions up to %d. It runs as "
          "that version, as it would in TFLM; check the results.",
          signature.custom_name != nullptr ? signature.custom_name : BuiltinName(code.code),
          static_cast<int>(code.version), int{signature.max_version});
  }
}

}  // namespace midge::tflm
