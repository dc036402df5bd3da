// What a tflite::Model pointer stands for, and checked reading of it.
#pragma once

#include "model/model.h"
#include "tensorflow/lite/micro/micro_op_resolver.h"
#include "tensorflow/lite/micro/midge_compiled_model.h"

namespace midge::tflm {

// What GetModel gives for bytes that fail its checks.
extern const uint32_t kRefusedModel[2];

// Null unless the model is a compiled one.
const CompiledModel* AsCompiled(const tflite::Model* model);

// The length is unknown, so this is the most that it could be.
uint32_t LongestSize(const tflite::Model* model);

// Empty unless the bytes start as a .tflite file does, at an aligned address.
Model OpenModel(const tflite::Model* model);

// The name of a custom operator, or "" if it is no proper C string.
const char* CustomNameOf(Model& model, const OperatorCode& code);

// Null if the resolver has nothing for that code and version.
const TFLMRegistration* FindRegistration(const tflite::MicroOpResolver& resolver, Model& model,
                                         const OperatorCode& code);

inline OperatorCode CodeOf(Model& model, Table node) {
  return model.Code(model.Scalar<uint32_t>(node, field::node::kOperatorCode));
}

// The operator's name, which lasts as long as the model.
const char* NameOfNode(Model& model, int32_t subgraph, int32_t node);

}  // namespace midge::tflm
