#include "model_access.h"

#include "kernels/call.h"
#include "kernels/fixed_point.h"
#include "tensorflow/lite/version.h"

namespace midge::tflm {
namespace {

constexpr uint32_t kFileIdentifier = 'T' | 'F' << 8 | 'L' << 16 | '3' << 24;

bool Identifies(const tflite::Model* model, uint32_t identifier) {
  return model != nullptr && reinterpret_cast<uintptr_t>(model) % 4 == 0 &&
         reinterpret_cast<const uint32_t*>(model)[1] == identifier;
}

}  // namespace

const uint32_t kRefusedModel[2] = {};

const CompiledModel* AsCompiled(const tflite::Model* model) {
  return Identifies(model, CompiledModel::kIdentifier)
             ? reinterpret_cast<const CompiledModel*>(model)
             : nullptr;
}

uint32_t LongestSize(const tflite::Model* model) {
  return static_cast<uint32_t>(Min<uintptr_t>(~reinterpret_cast<uintptr_t>(model), kMaxOffset));
}

Model OpenModel(const tflite::Model* model) {
  return {reinterpret_cast<const uint8_t*>(model),
          Identifies(model, kFileIdentifier) ? LongestSize(model) : 0};
}

const char* CustomNameOf(Model& model, const OperatorCode& code) {
  const Vector<char> name = code.custom_name;
  const bool ends =
      name.size() != 0 && model.Contains(model.PositionOf(name.end()), 1) && *name.end() == '\0';
  return ends ? name.begin() : "";
}

const TFLMRegistration* FindRegistration(const tflite::MicroOpResolver& resolver, Model& model,
                                         const OperatorCode& code) {
  return resolver.FindVersion(static_cast<tflite::BuiltinOperator>(code.code),
                              CustomNameOf(model, code), static_cast<int>(code.version));
}

const char* NameOfNode(Model& model, int32_t subgraph, int32_t node) {
  const Table table =
      model.At(model.Nodes(static_cast<uint32_t>(subgraph)), static_cast<uint32_t>(node));
  if (table == Table::kAbsent) return "step";
  const OperatorCode code = CodeOf(model, table);
  return code.code == tflite::BuiltinOperator_CUSTOM
             ? CustomNameOf(model, code)
             : tflite::EnumNameBuiltinOperator(static_cast<tflite::BuiltinOperator>(code.code));
}

}  // namespace midge::tflm

uint32_t tflite::Model::version() const {
  if (midge::tflm::AsCompiled(this) != nullptr) return TFLITE_SCHEMA_VERSION;
  if (!ModelBufferHasIdentifier(this)) return 0;
  return flatbuffers::GetRoot<flatbuffers::Table>(this)->GetField<uint32_t>(4, 0);
}
