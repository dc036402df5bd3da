// A node's options, and the numbers and lists in them, as a dump writes them.
#pragma once

#include "model/model.h"
#include "runtime/text.h"

namespace midge {

// Each as " name=value".
void WriteOptions(Text& text, Model& model, Table node);

// To seven significant digits, which is about all that a float has.
void WriteReal(Text& text, float value);
void WriteList(Text& text, Vector<int32_t> list);

}  // namespace midge
