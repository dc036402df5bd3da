// What a dump and a report of damage take from the .tflite file.
#pragma once

#include "diagnose/checked/dump.h"
#include "runtime/text.h"

namespace midge {

using LineVisitor = void (*)(void* context, const DumpLine& line);

// The interpreter is ready, and not a compiled model's.
void VisitModelLines(const midge_interpreter& interpreter, LineVisitor visit, void* context);

// Room for any but a very long custom name, which is cut.
inline constexpr uint32_t kOperatorNameBytes = 80;

// Nothing if the interpreter has no file, or the file no such node.
void WriteOperatorOf(Text& text, const midge_interpreter& interpreter, const midge_step& step);

// DescribeDamage, with the operator's name from the interpreter's file.
size_t DescribeDamageIn(const midge_interpreter& interpreter, const midge_damage& damage,
                        char* text, size_t size);

}  // namespace midge
