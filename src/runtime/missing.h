// Lists what a model needs and a resolver lacks. Nothing here links a kernel.
#pragma once

#include <stdint.h>

#include "midge/midge.h"
#include "model/model.h"
#include "ops/operator.h"
#include "runtime/text.h"

namespace midge {

// The format's name for a built-in operator, or null.
const char* BuiltinName(int32_t code);

// As reports name it: CONV_2D, or custom "MyOp".
void WriteOperatorName(Text& text, const OperatorCode& code);

struct MissingOperator {
  OperatorCode code;
  // Midge's own operator of that code, and its name in midge::op; null if there is none.
  const Signature* signature;
  const char* name;
  // The types that choose its form, and what follows `name` in that form's; null if none fits.
  Type types[2];
  const char* form;
};

using MissingVisitor = void (*)(void* context, const MissingOperator& missing);

// Visits each code, version and pair of types once, in all subgraphs.
void VisitMissing(Model& model, const midge_resolver& resolver, MissingVisitor visit,
                  void* context);

}  // namespace midge
